import { type ReactNode, useState } from 'react';
import type { Registration } from '../../controller/contract/agents.ts';
import type { McpEntryRoutes } from '../../controller/contract/routes/agents.ts';
import { call } from '../api/call.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { CopyButton } from '../components/CopyButton.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';

const states: Record<Registration['state'], [Tone, string]> = {
  absent: ['unknown', 'Not registered'],
  registered: ['good', 'Registered'],
  different: ['waiting', 'Has a different entry'],
  unreadable: ['bad', 'Cannot be read'],
};

interface RegistrationRowProps<Tested> {
  routes: McpEntryRoutes<unknown, Tested>;
  registration: Registration;
  /** What to tell the owner of the test tool's result. */
  worked(result: Tested): string;
  onChange(): void;
}

export function RegistrationRow<Tested>({
  routes,
  registration,
  worked,
  onChange,
}: RegistrationRowProps<Tested>): ReactNode {
  const { host, hostName, file, state, entry, currentEntry, edited, reloadHint } = registration;
  const { busy, problem, run, forgetProblem } = useAction();
  const [note, setNote] = useState('');
  const [tone, words] = states[state];
  const hasEntry = state === 'registered' || state === 'different';

  /** `work` resolves with what to tell the owner. */
  async function act(work: () => Promise<string>): Promise<void> {
    setNote('');
    forgetProblem();
    setNote(await work().finally(onChange));
  }
  const button = (label: string, work: () => Promise<string>) => (
    <button type="button" className="button" disabled={busy} onClick={() => run(() => act(work))}>
      {label}
    </button>
  );
  const askingButton = (label: string, work: () => Promise<string>) => (
    <ConfirmButton
      label={label}
      className="button"
      disabled={busy}
      title={`${label} the entry in ${hostName}?`}
      onConfirm={() => act(work)}
    >
      <p>
        It differs from the entry that Hallvi writes, so Hallvi cannot bring it back. <code>{file}</code> has now:
      </p>
      <pre>{currentEntry ?? entry}</pre>
    </ConfirmButton>
  );
  const register = () =>
    call(routes.register, { host, body: { replace: state === 'different' } }).then(() => reloadHint);
  const remove = () => call(routes.unregister, { host }).then(() => '');
  async function test(): Promise<string> {
    setNote('Starting it…');
    return worked(await call(routes.test, { host }).finally(() => setNote('')));
  }

  return (
    <li aria-label={hostName}>
      <div className="row">
        <h3>{hostName}</h3>
        <span className="grow row">
          <Status tone={tone}>{words}</Status>
        </span>
        {state === 'absent' && button('Register', register)}
        {state === 'different' && askingButton('Replace', register)}
        {hasEntry && button('Test', test)}
        {hasEntry && (state === 'different' || edited ? askingButton : button)('Remove', remove)}
      </div>
      <p className="small" role="status">
        {note}
      </p>
      <Problem text={problem ?? registration.problem} />
      <details open={state === 'different'}>
        <summary className="soft small">
          The entry in <code>{file}</code>
        </summary>
        {currentEntry && (
          <>
            <p className="small">It has now:</p>
            <pre>{currentEntry}</pre>
            <p className="small">Replace writes:</p>
          </>
        )}
        <pre>{entry}</pre>
        <CopyButton label="Copy entry" text={entry} />
      </details>
    </li>
  );
}
