import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { PresentedRecord } from '../../controller/contract/activity.ts';
import { recordRoutes } from '../../controller/contract/routes/records.ts';
import { plainText } from '../../controller/contract/text.ts';
import type { RecordStatus } from '../../controller/contract/wire.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { Markdown } from '../components/Markdown.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { WebLink } from '../components/WebLink.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

/** In the order that records are listed: trouble first. */
const statuses: Record<RecordStatus, [Tone, string]> = {
  failed: ['bad', 'Failed'],
  warning: ['warning', 'Warning'],
  verified: ['good', 'Verified'],
  info: ['unknown', 'Note'],
};
const rank = ({ status }: PresentedRecord) => Object.keys(statuses).indexOf(status);

export function Records({ application }: ApplicationProps): ReactNode {
  const { id, downtimes, troubles } = application;
  const past = downtimes.length > 0 || troubles.some(({ kind }) => kind === 'outage');
  const { answer, problem } = useRead(recordRoutes.list, { applicationId: id });
  const ask = (
    <Link href={`/applications/${id}`} className="button">
      Ask Pi to look
    </Link>
  );
  return (
    <section className="stack" aria-label="Records">
      <h2>What Pi has recorded</h2>
      <Problem text={problem} />
      {answer?.records.length === 0 && (
        <Empty title="No records yet" action={ask}>
          Pi saves what it finds out here: how the application runs, which checks passed, and what it recommends.
        </Empty>
      )}
      {answer?.records
        .toSorted((a, b) => rank(a) - rank(b))
        .map((record) => (
          <RecordView key={record.id} record={record} past={past} />
        ))}
    </section>
  );
}

/** While the application does not serve, what once passed is `past`, and not green. */
function RecordView({ record, past }: { record: PresentedRecord; past: boolean }): ReactNode {
  const { title, status, body, checks, nextStep, url, establishedAt, updatedAt } = record;
  const [tone, word] = statuses[status];
  const good = past ? 'unknown' : 'good';
  return (
    <article className="record panel stack">
      <header className="row">
        <h3 className="grow">{plainText(title)}</h3>
        <span className="soft small">
          {establishedAt ? 'Observed' : 'Written'} <Age at={establishedAt ?? updatedAt} />
        </span>
        <Status tone={tone === 'good' ? good : tone}>{word}</Status>
      </header>
      {body && <Markdown text={body} />}
      {checks.length > 0 && (
        <div className="record-checks">
          {checks.map(({ name, passed }, at) => (
            <Status key={at} tone={passed ? good : 'bad'}>
              {passed ? 'Passed' : 'Failed'}: {plainText(name)}
            </Status>
          ))}
        </div>
      )}
      {nextStep && (
        <p>
          <strong>Next step:</strong> {plainText(nextStep)}
        </p>
      )}
      {url && (
        <p>
          <WebLink url={url} />
        </p>
      )}
    </article>
  );
}
