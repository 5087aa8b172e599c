import type { ReactNode } from 'react';
import { responseTime } from '../../controller/contract/time.ts';
import type { ChartSpan, History, MeasureName } from '../../controller/contract/watching.ts';
import { SpanButtons } from '../charts/SpanButtons.tsx';
import { TimeChart } from '../charts/TimeChart.tsx';
import { uptimeText } from './uptime-text.ts';

const percent = (value: number) => `${Math.round(value)}%`;

interface ChartsProps {
  history: History;
  span: ChartSpan;
  onSpan(span: ChartSpan): void;
  /** Charts from elsewhere, which go between the visitors' and the server's. */
  children?: ReactNode;
}

export function Charts({ history, span, onSpan, children }: ChartsProps): ReactNode {
  const { from, stepSeconds, releases, measures } = history;
  const frame = { from, stepSeconds, marks: releases };
  const { up, latency } = measures;

  function usage(name: MeasureName, title: string): ReactNode {
    const values = measures[name].steps;
    const latest = values.findLast((value) => value !== null);
    if (latest === undefined) return null;
    const series = [{ name: title, values }];
    return <TimeChart title={title} headline={percent(latest)} series={series} top={100} format={percent} {...frame} />;
  }

  return (
    <section className="stack" aria-label="Charts">
      <header className="row over-time">
        <h2>Over time</h2>
        <span className="soft small grow clip">Dashed lines are releases. Shaded times were not observed.</span>
        <SpanButtons spans={['1h', '24h', '7d', '30d']} chosen={span} onChoose={onSpan} />
      </header>
      <div className="charts">
        <TimeChart
          title="Uptime"
          headline={up.mean === null ? 'Not observed' : uptimeText(up.mean)}
          kind="bars"
          series={[
            { name: 'Up', values: up.steps, tone: 'good' },
            { name: 'Down', values: up.steps.map((value) => (value === null ? null : 100 - value)), tone: 'bad' },
          ]}
          top={100}
          format={uptimeText}
          {...frame}
        />
        {latency.mean !== null && (
          <TimeChart
            title="Latency"
            headline={`${responseTime(latency.mean)} on average`}
            series={[{ name: 'Latency', values: latency.steps }]}
            format={responseTime}
            {...frame}
          />
        )}
        {children}
        {usage('cpu', 'Server CPU')}
        {usage('memory', 'Server memory')}
        {usage('disk', 'Server disk')}
      </div>
    </section>
  );
}
