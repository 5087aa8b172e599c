import { type ReactNode, useId, useState } from 'react';
import { type ImportSummary, passphraseHeader } from '../../controller/contract/export-import.ts';
import { exportImportRoutes } from '../../controller/contract/routes/export-import.ts';
import { call } from '../api/call.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Moment } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';

export function ImportForm(): ReactNode {
  const fileId = useId();
  const [file, setFile] = useState<File>();
  const [passphrase, setPassphrase] = useState('');
  const [summary, setSummary] = useState<ImportSummary>();
  const [restarting, setRestarting] = useState(false);

  async function check(): Promise<void> {
    const headers = { [passphraseHeader]: encodeURIComponent(passphrase) };
    setSummary(await call(exportImportRoutes.upload, {}, { file, headers }));
    setFile(undefined);
    setPassphrase('');
  }
  async function finish(): Promise<void> {
    await call(exportImportRoutes.finish);
    setRestarting(true);
  }
  function cancel(): void {
    setSummary(undefined);
    // What this fails to remove goes at the next start.
    call(exportImportRoutes.cancel).catch(() => {});
  }

  if (restarting) return <Status tone="busy">Restarting</Status>;
  if (summary) {
    return (
      <Form submit="Import and restart" onSubmit={finish} onCancel={cancel}>
        <p>
          The file is whole. Exported: <Moment at={summary.exportedAt} />, with{' '}
          <strong>{summary.applications.join(', ') || 'no applications'}</strong>.
        </p>
        <ul>
          <li>Quit Hallvi on the old computer first, so that only one looks after your servers.</li>
          <li>
            The file’s model, connections and settings replace those here, which are kept aside in the state folder.
          </li>
          {summary.notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      </Form>
    );
  }
  return (
    <Form submit="Check the file" onSubmit={check} disabled={!file}>
      <div className="field">
        <label htmlFor={fileId}>Exported file</label>
        <input id={fileId} type="file" onChange={({ target }) => setFile(target.files?.[0])} />
      </div>
      <Field label="The file’s passphrase" type="password" value={passphrase} onChange={setPassphrase} />
    </Form>
  );
}
