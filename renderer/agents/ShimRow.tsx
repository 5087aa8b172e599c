import type { ReactNode } from 'react';
import type { ShimStatus } from '../../controller/contract/agents.ts';
import { agentSetUpRoutes } from '../../controller/contract/routes/agents.ts';
import { call } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';

const states: Record<ShimStatus['state'], [Tone, string]> = {
  absent: ['unknown', 'Not installed'],
  installed: ['good', 'Installed'],
  outdated: ['waiting', 'Starts another copy of Hallvi'],
  foreign: ['unknown', 'Another file is there'],
};

const pathLine = 'export PATH="$HOME/.local/bin:$PATH"';

export function ShimRow({ shim, onChange }: { shim: ShimStatus; onChange(): void }): ReactNode {
  const { file, state, onPath, shadowedBy } = shim;
  const { busy, problem, run } = useAction();
  const change = (action: 'installShim' | 'removeShim') => () =>
    run(() => call(agentSetUpRoutes[action]).finally(onChange));
  const [tone, words] = states[state];
  const isOurs = state === 'installed' || state === 'outdated';

  return (
    <li aria-label="The hallvi command">
      <div className="row">
        <h3>
          The <code>hallvi</code> command
        </h3>
        <span className="grow row">
          <Status tone={tone}>{words}</Status>
        </span>
        {(state === 'absent' || state === 'outdated') && (
          <button type="button" className="button" disabled={busy} onClick={change('installShim')}>
            {isOurs ? 'Update' : 'Install'}
          </button>
        )}
        {isOurs && (
          <button type="button" className="button" disabled={busy} onClick={change('removeShim')}>
            Remove
          </button>
        )}
      </div>
      <p className="soft small">
        <code>{file}</code>
        {state === 'foreign'
          ? ' was put there by an installer or by hand, so Hallvi leaves it alone. To replace it, move it away first.'
          : ' runs on Hallvi’s own runtime, so it needs no Node.'}
      </p>
      {isOurs && !onPath && (
        <>
          <p className="small">Its folder is not on your PATH. Add this line to your shell’s start-up file:</p>
          <div className="row">
            <pre className="grow">{pathLine}</pre>
            <CopyButton label="Copy" text={pathLine} />
          </div>
        </>
      )}
      {isOurs && shadowedBy && (
        <p className="small">
          <code>{shadowedBy}</code> comes earlier on your PATH, so it runs instead.
        </p>
      )}
      <Problem text={problem} />
    </li>
  );
}
