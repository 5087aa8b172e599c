import './access.css';
import { type ReactNode, useId, useState } from 'react';
import type { DomainSettings } from '../../controller/contract/domains.ts';
import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';

export function DomainsSection(): ReactNode {
  const { answer, problem } = useRead(domainRoutes.settings);
  return (
    <Page title="Domains" lead="Leave these empty unless your network has its own DNS or certificate authority.">
      <Problem text={problem} />
      {answer && <Fields {...answer} />}
    </Page>
  );
}

function Fields({ resolvers, acmeDirectory = '', rootCertificates = '' }: DomainSettings): ReactNode {
  const [typed, setTyped] = useState({ resolvers: resolvers.join(', '), acmeDirectory, rootCertificates });
  const [saved, setSaved] = useState<typeof typed | null>(null);
  const id = useId();
  const change = (name: keyof typeof typed) => (value: string) => setTyped({ ...typed, [name]: value });
  async function save(): Promise<void> {
    await call(domainRoutes.saveSettings, {
      body: { ...typed, resolvers: typed.resolvers.split(/[\s,]+/).filter(Boolean) },
    });
    setSaved(typed);
  }
  return (
    <Form submit="Save" onSubmit={save} actions={saved === typed && <Status tone="good">Saved</Status>}>
      <Field
        label="DNS resolvers"
        placeholder="This computer’s"
        value={typed.resolvers}
        onChange={change('resolvers')}
      />
      <Field
        label="ACME directory"
        placeholder="Let’s Encrypt"
        hint="Where Caddy gets the certificates of domains that are published from now on."
        value={typed.acmeDirectory}
        onChange={change('acmeDirectory')}
      />
      <div className="field">
        <label htmlFor={id}>Root certificates to trust, in PEM form</label>
        <textarea
          id={id}
          className="file-text"
          rows={6}
          spellCheck={false}
          value={typed.rootCertificates}
          onChange={({ target }) => change('rootCertificates')(target.value)}
        />
      </div>
    </Form>
  );
}
