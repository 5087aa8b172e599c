import { type ReactNode, useMemo } from 'react';
import { limits } from '../../controller/contract/limits.ts';
import { logRoutes } from '../../controller/contract/routes/logs.ts';
import { counted } from '../../controller/contract/text.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { clockTime } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { LogLines } from './LogLines.tsx';

interface WholeLogProps {
  applicationId: string;
  service: string;
  search: string;
  sought: RegExp;
}

/** One search, on the server, of all the log that Docker keeps. */
export function WholeLog({ applicationId, service, search, sought }: WholeLogProps): ReactNode {
  const { answer, problem } = useRead(logRoutes.search, { applicationId, query: { service, search } });
  const lines = useMemo(() => answer?.lines.map((line, number) => ({ ...line, number })) ?? [], [answer]);
  if (problem) return <Problem text={problem} />;
  if (!answer)
    return (
      <p className="tool-bar">
        <Status tone="busy">Searching the whole log</Status>
      </p>
    );

  const reach = answer.searchedFrom ? `The search reached back to ${clockTime(answer.searchedFrom)}. ` : '';
  if (lines.length === 0) return <Empty title="No line matches">{reach}Docker keeps no older lines.</Empty>;
  const found = counted(lines.filter(({ notice }) => !notice).length, 'matching line');
  return (
    <>
      <p className="tool-bar soft small" role="status">
        {lines.length < limits.logLinesRead ? `${found} in the whole log. ${reach}` : `The newest ${found}.`}
      </p>
      <LogLines lines={lines} sought={sought} />
    </>
  );
}
