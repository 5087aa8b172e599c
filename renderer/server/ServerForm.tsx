import { type ReactNode, useState } from 'react';
import type { HostInput } from '../../controller/contract/inputs.ts';
import type { HostAddress } from '../../controller/contract/owner.ts';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import type { HostReport, ShownKey } from '../../controller/contract/server.ts';
import type { AppItem } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { useDraft } from '../api/drafts.ts';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { askToInstallDocker, ServerChecks } from './ServerChecks.tsx';

interface ServerFormProps {
  current?: HostAddress | null;
  submit: string;
  /** Receives a host that Hallvi has signed in to, and resolves with the application that now has it, if one does. */
  onHost(host: HostInput): Promise<AppItem | undefined>;
  onCancel?(): void;
  /** Off where what comes next offers it. */
  offersDocker?: boolean;
  /** Does not offer this computer. */
  sshOnly?: boolean;
  /** Keeps what is typed under this name, for when the owner comes back. */
  draft?: string;
  actions?: ReactNode;
  /** Fields that come before the server's. */
  children?: ReactNode;
}

export const localWarning =
  'Commands run as you, with access to all your files, so each one waits for your approval unless you choose Bypass.';

const places = { ssh: 'A server, over SSH', local: 'This computer' };

/**
 * Chooses where an application runs. For SSH the owner sees the server's key before Hallvi signs in. Of the checks,
 * only sign-in can stop the form, since commands need nothing else.
 */
export function ServerForm(props: ServerFormProps): ReactNode {
  const { current, submit, onHost, onCancel, offersDocker = true, sshOnly, draft, actions, children } = props;
  const known = current?.kind === 'ssh' ? current : undefined;
  const [kind, setKind] = useState(current?.kind ?? 'ssh');
  const [typed, setTyped] = useDraft(draft, {
    address: known?.address ?? '',
    user: known?.user ?? '',
    port: String(known?.port ?? ''),
    identityFile: known?.identityFile ?? '',
  });
  const [keyPassphrase, setKeyPassphrase] = useState('');
  const [shown, setShown] = useState<ShownKey | null>(null);
  const [checked, setChecked] = useState<{ host: string; report: HostReport } | null>(null);
  const [wantsDocker, setWantsDocker] = useState(true);
  const checking = useAction();

  const needsKey = kind === 'ssh' && !shown;
  const destination = { ...typed, keyPassphrase, port: typed.port ? Number(typed.port) : undefined };
  const host: HostInput =
    kind === 'local' ? { kind } : { kind: 'ssh', ...destination, hostKeyFingerprint: shown?.fingerprint ?? '' };
  const report = checked?.host === JSON.stringify(host) ? checked.report : null;
  const canInstall = offersDocker && report?.canInstallDocker;
  const trusting = (act: string) => (kind === 'ssh' && !report ? `Trust this key and ${act.toLowerCase()}` : act);

  const field = (name: keyof typeof typed) => ({
    value: typed[name],
    onChange(value: string) {
      setTyped({ ...typed, [name]: value });
      if (name === 'address' || name === 'port') setShown(null);
    },
  });

  const readReport = () => call(serverRoutes.check, { body: host });
  const check = () => checking.run(async () => setChecked({ host: JSON.stringify(host), report: await readReport() }));

  async function next(): Promise<unknown> {
    if (needsKey) return setShown(await call(serverRoutes.showKey, { body: destination }));
    if (!report) await readReport();
    const application = await onHost(host);
    if (application && canInstall && wantsDocker) await askToInstallDocker(application);
  }

  return (
    <Form
      submit={needsKey ? 'Connect' : trusting(submit)}
      onSubmit={next}
      onCancel={onCancel}
      actions={
        <>
          {!needsKey && (
            <button type="button" className="button" disabled={checking.busy} onClick={check}>
              {report ? 'Check again' : trusting('Check it first')}
            </button>
          )}
          {actions}
        </>
      }
    >
      {children}
      {!sshOnly && <Choices label="Where it runs" options={places} value={kind} onChange={setKind} />}
      {kind === 'local' && <p className="soft">{localWarning}</p>}
      {kind === 'ssh' && (
        <>
          <Field
            label="Address"
            hint="A host name, an IP address, or a name from your SSH config."
            required
            {...field('address')}
          />
          <div className="fields">
            <Field label="User" placeholder="As in your SSH config" {...field('user')} />
            <Field label="Port" type="number" min={1} max={65_535} placeholder="22" {...field('port')} />
          </div>
          <div className="fields">
            <Field label="Key file" placeholder="Your SSH agent and usual keys" {...field('identityFile')} />
            <Field
              label="Key passphrase"
              type="password"
              placeholder="If the key is encrypted"
              value={keyPassphrase}
              onChange={setKeyPassphrase}
            />
          </div>
          {shown && !report && <HostKey shown={shown} before={known?.hostKeyFingerprint} />}
        </>
      )}
      {report && <ServerChecks checks={report.checks} />}
      {canInstall && (
        <label className="row">
          <input type="checkbox" checked={wantsDocker} onChange={(event) => setWantsDocker(event.target.checked)} />
          Install Docker next. Unless the mode is Bypass, you approve the script first.
        </label>
      )}
      <Problem text={checking.problem} />
    </Form>
  );
}

function HostKey({ shown, before }: { shown: ShownKey; before: string | undefined }): ReactNode {
  const file = `/etc/ssh/ssh_host_${/ed25519|ecdsa|rsa/.exec(shown.type)?.[0]}_key.pub`;
  return (
    <section className="panel waiting stack" aria-label="Host key">
      <h2>Is this the key of {shown.target}?</h2>
      <pre>{shown.fingerprint}</pre>
      {before && before !== shown.fingerprint && (
        <p>
          It is not the key you confirmed before, <code>{before}</code>.
        </p>
      )}
      <p className="soft">
        To be sure, run <code>ssh-keygen -lf {file}</code> in the server’s console. Hallvi will refuse any other key.
      </p>
    </section>
  );
}
