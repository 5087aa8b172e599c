import { TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { ReleaseForecast } from '../../controller/contract/setup.ts';
import { plainText } from '../../controller/contract/text.ts';

const roles = {
  web: 'is the main service',
  process: 'runs beside it',
  backing: 'is a database, cache or queue',
  job: 'runs once',
};

export function Forecast({ release, isRepository }: { release: ReleaseForecast; isRepository: boolean }): ReactNode {
  const { commit, branch, subject, files, services, endpoints, data, risks, notes } = release;
  return (
    <section className="panel stack" aria-label="What Hallvi found">
      <h2>What Hallvi found</h2>
      <dl className="facts">
        {isRepository && (
          <>
            <dt>Commit</dt>
            <dd>
              <code>{commit.slice(0, 7)}</code>
              {branch && ` on ${branch}`}: {subject}
            </dd>
            <dt>Runs from</dt>
            <dd>{files}</dd>
          </>
        )}
        {services.length > 0 && <dt>Services</dt>}
        {services.map(({ name, role, image }) => (
          <dd key={name}>
            <strong>{name}</strong>{' '}
            <span className="soft">
              {roles[role]}, {image && 'from '}
            </span>
            {image ? <code>{image}</code> : <span className="soft">built on the server</span>}
          </dd>
        ))}
        <dt>Visitors reach</dt>
        <dd>
          {endpoints
            .map(({ service, port }) => `${service}, on ${port ? `port ${port}` : 'the port that its image exposes'}`)
            .join('; ') || 'Nothing: it answers no HTTP'}
        </dd>
        <dt>Data</dt>
        {data.length === 0 && <dd>No volume is named, so what it writes may not outlive a release</dd>}
        {data.map(({ service, path, source }) => (
          <dd key={`${service}:${path}`}>
            <code>{path}</code> of {service} is {source ? `kept in ${source}` : 'in no named volume or folder'}
          </dd>
        ))}
        {risks.length > 0 && <dt>At stake</dt>}
        {risks.map(({ text }) => (
          <dd key={text} className="setup-risk">
            <TriangleAlert size={13} aria-hidden /> {plainText(text)}
          </dd>
        ))}
        {notes.map(({ label, value }) => (
          <Fragment key={label + value}>
            <dt>{label}</dt>
            <dd>{plainText(value)}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}
