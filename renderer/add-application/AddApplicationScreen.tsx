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
import { emptySource, SourceFields, sourceInput } from './SourceFields.tsx';

export function AddApplicationScreen(): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState('');
  const [source, setSource] = useState(emptySource);

  async function add(host?: object): Promise<AppItem> {
    const added = await call(applicationRoutes.add, { body: { name, ...sourceInput(source), host } });
    await readOverview();
    navigate(`/applications/${added.id}${source.kind === 'running' ? '/deployments?adopt' : ''}`);
    return added;
  }

  return (
    <Page title="Add an application" lead="Nothing is installed or changed on the server until you ask for it.">
      <ServerForm submit="Add application" onHost={add} onNoHost={add}>
        <Field label="Name" required autoFocus maxLength={80} value={name} onChange={setName} />
        <SourceFields value={source} onChange={setSource} />
      </ServerForm>
      <SampleOffer />
    </Page>
  );
}
