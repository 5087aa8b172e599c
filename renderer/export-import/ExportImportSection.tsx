import { type ReactNode, useState } from 'react';
import { exportImportRoutes } from '../../controller/contract/routes/export-import.ts';
import { request } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { saveFile } from '../api/save-file.ts';
import { Page } from '../components/Page.tsx';
import { Status } from '../components/Status.tsx';
import { NewPassphraseForm } from '../sign-in/NewPassphraseForm.tsx';
import { ImportForm } from './ImportForm.tsx';

export function ExportImportSection(): ReactNode {
  const { applications } = useOverview();
  const [sealed, setSealed] = useState(false);

  async function save(passphrase: string): Promise<void> {
    setSealed(false);
    const response = await request(exportImportRoutes.export, { body: { passphrase } });
    await saveFile(response, `state-${new Date().toISOString().slice(0, 10)}.hallvi`);
    setSealed(true);
  }

  const exporting = (
    <section className="stack" aria-label="Export">
      <h2>Export</h2>
      <p className="soft">
        The file holds your applications, their history, every secret and the passwords of your backups. Keep it off
        this computer. Nobody can open it without the passphrase, so do not lose that.
      </p>
      <NewPassphraseForm
        submit="Export"
        onSubmit={save}
        actions={<span role="status">{sealed && <Status tone="good">Sealed, and ready to save</Status>}</span>}
      />
    </section>
  );
  const importing = (
    <section className="stack" aria-label="Import">
      <h2>Import</h2>
      {applications.length === 0 ? (
        <ImportForm />
      ) : (
        <p className="soft">
          An import takes the place of everything here, so it is offered while Hallvi has no applications.
        </p>
      )}
    </section>
  );
  return (
    <Page title="Export and import" lead="Move Hallvi to a new computer, or be ready to lose this one.">
      {applications.length === 0 && importing}
      {exporting}
      {applications.length > 0 && importing}
    </Page>
  );
}
