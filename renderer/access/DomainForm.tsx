import { type ReactNode, useState } from 'react';
import type { Access } from '../../controller/contract/access.ts';
import { parseInput } from '../../controller/contract/inputs.ts';
import { endpointName } from '../../controller/contract/releases.ts';
import { domainLabel, domainPathInput, mainDomain } from '../../controller/contract/sites.ts';
import type { Send } from '../api/useSend.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';

export function DomainForm({ access, address, send }: { access: Access; address: string; send: Send }): ReactNode {
  const main = mainDomain(access.site.domains);
  const [domain, setDomain] = useState('');
  const [target, setTarget] = useState('main');
  const [redirect, setRedirect] = useState(main ? domainLabel(main) : '');
  const [strip, setStrip] = useState(false);
  const path = target !== 'redirect' && domainPathInput.safeParse(domain).data?.path;
  const endpoints = Object.fromEntries(access.endpoints.map((each) => [endpointName(each), endpointName(each)]));

  async function add(): Promise<void> {
    parseInput(domainPathInput, domain);
    if (target !== 'redirect')
      return send('add_domain', { domain, endpoint: endpoints[target], stripPath: Boolean(path) && strip });
    parseInput(domainPathInput, redirect);
    return send('add_domain', { domain, redirect });
  }
  return (
    <Form submit="Publish" onSubmit={add}>
      <Field
        label={access.domains.length > 0 ? 'Another domain' : 'Domain'}
        placeholder="app.example.com, or example.com/api"
        hint={`Its DNS must point at the server, ${address}. Pi can set that up when you ask it to publish.`}
        required
        value={domain}
        onChange={setDomain}
      />
      {domain && (
        <Choices<string>
          label="Leads to"
          options={{ main: 'The main endpoint', ...endpoints, redirect: 'A redirect' }}
          value={target}
          onChange={setTarget}
        />
      )}
      {domain && target === 'redirect' && (
        <Field label="Redirect to" placeholder="example.com" required value={redirect} onChange={setRedirect} />
      )}
      {path && (
        <Checkbox checked={strip} onChange={setStrip}>
          Leave {path} out of what the endpoint is asked for
        </Checkbox>
      )}
    </Form>
  );
}
