import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import type { AppItem } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { readOverview } from '../api/overview.ts';
import { Field } from '../components/Field.tsx';
import { Page } from '../components/Page.tsx';
import { SampleOffer } from '../first-run/SampleOffer.tsx';
import { ServerForm } from '../server/ServerForm.tsx';

export function AddApplicationScreen(): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState('');
  const [repositoryUrl, setRepositoryUrl] = useState('');

  async function add(host?: object): Promise<AppItem> {
    const added = await call(applicationRoutes.add, { body: { name, repositoryUrl, host } });
    await readOverview();
    navigate(`/applications/${added.id}`);
    return added;
  }

  return (
    <Page title="Add an application" lead="Nothing is installed or changed on the server until you ask for it.">
      <ServerForm submit="Add application" onHost={add} onNoHost={add}>
        <Field label="Name" required autoFocus maxLength={80} value={name} onChange={setName} />
        <Field
          label="Repository"
          placeholder="Optional"
          hint="A git address, or the full path of a folder on this computer."
          value={repositoryUrl}
          onChange={setRepositoryUrl}
        />
      </ServerForm>
      <SampleOffer />
    </Page>
  );
}
