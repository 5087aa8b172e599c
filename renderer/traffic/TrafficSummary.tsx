import type { ReactNode } from 'react';
import type { TrafficRange } from '../../controller/contract/traffic.ts';
import type { Mark } from '../charts/TimeChart.tsx';
import { RequestsChart } from './TrafficCharts.tsx';
import { useTraffic } from './useTraffic.ts';

interface TrafficSummaryProps {
  applicationId: string;
  range: TrafficRange;
  marks: readonly Mark[];
}

/** The Overview's chart. An application that was never behind the proxy has none. */
export function TrafficSummary({ applicationId, range, marks }: TrafficSummaryProps): ReactNode {
  const { answer } = useTraffic(applicationId, range);
  return answer?.collection.storedFrom && <RequestsChart history={answer} marks={marks} />;
}
