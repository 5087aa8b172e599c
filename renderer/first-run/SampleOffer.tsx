import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { call } from '../api/call.ts';
import { readOverview, useOverview } from '../api/overview.ts';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

export function SampleOffer(): ReactNode {
  const [, navigate] = useLocation();
  const { busy, problem, run } = useAction();
  if (useOverview().applications.some(({ sampleCommand }) => sampleCommand)) return null;

  async function add(): Promise<void> {
    const { id } = await call(applicationRoutes.addSample);
    await readOverview();
    navigate(`/applications/${id}`);
  }
  return (
    <section className="panel stack" aria-label="Sample">
      <div className="row">
        <div className="grow">
          <h2>No server at hand?</h2>
          <p className="soft">Run a small web server on this computer. It needs no network, Docker or model.</p>
        </div>
        <button type="button" className="button" disabled={busy} onClick={() => run(add)}>
          Try the sample
        </button>
      </div>
      <Problem text={problem} />
    </section>
  );
}
