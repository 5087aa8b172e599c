import { type ReactNode, useState } from 'react';
import { parseInput } from '../../controller/contract/inputs.ts';
import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import { type Site, siteUserInput, snippetInput } from '../../controller/contract/sites.ts';
import { call } from '../api/call.ts';
import type { Send } from '../api/useSend.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';

interface Props {
  applicationId: string;
  site: Site;
  send: Send;
}

/** The password and the Caddy snippet. */
export function SiteSettings(props: Props): ReactNode {
  const { site, send } = props;
  const [open, setOpen] = useState<'password' | 'snippet' | null>(null);
  const button = (label: string, onClick: () => unknown) => (
    <button type="button" className="button quiet small" onClick={onClick}>
      {label}
    </button>
  );
  return (
    <section className="stack" aria-label="On its domains">
      <h2>On its domains</h2>
      <ul className="list">
        <li className="row">
          <span className="grow">{site.user ? `Visitors sign in as ${site.user}` : 'No password is asked for'}</span>
          {site.user && (
            <ConfirmButton
              label="Turn off"
              className="button quiet small"
              title="Stop asking for a password?"
              onConfirm={() => send('set_password', {})}
            >
              <p>Anyone will be able to open this application’s domains.</p>
            </ConfirmButton>
          )}
          {button(site.user ? 'Change password…' : 'Set a password…', () => setOpen('password'))}
        </li>
        {site.domains.length > 0 && (
          <li className="row">
            {site.snippet ? (
              <pre className="grow snippet">{site.snippet}</pre>
            ) : (
              <span className="grow">No Caddy snippet</span>
            )}
            {button(site.snippet ? 'Edit snippet…' : 'Add a snippet…', () => setOpen('snippet'))}
          </li>
        )}
      </ul>
      {open === 'password' && <PasswordDialog {...props} onClose={() => setOpen(null)} />}
      {open === 'snippet' && <SnippetDialog {...props} onClose={() => setOpen(null)} />}
    </section>
  );
}

function PasswordDialog({ applicationId, site, send, onClose }: Props & { onClose(): void }): ReactNode {
  const [user, setUser] = useState(site.user ?? '');
  const [password, setPassword] = useState('');
  async function set(): Promise<void> {
    parseInput(siteUserInput, user);
    await call(domainRoutes.givePassword, { applicationId, body: { password } });
    await send('set_password', { user });
  }
  return (
    <Dialog title="Ask visitors for a password" onClose={onClose}>
      <p>The browser asks for it on every domain of this application. Private links ask for none.</p>
      <Form submit="Set password" onSubmit={set} onCancel={onClose}>
        <Field label="User" required value={user} onChange={setUser} />
        <Field label="Password" type="password" required value={password} onChange={setPassword} />
      </Form>
    </Dialog>
  );
}

function SnippetDialog({ site, send, onClose }: Props & { onClose(): void }): ReactNode {
  const [snippet, setSnippet] = useState(site.snippet ?? '');
  const save = async () => send('set_snippet', { snippet: parseInput(snippetInput, snippet) });
  return (
    <Dialog title="Caddy snippet" wide onClose={onClose}>
      <p>
        These directives run on each request, before it is passed on. Caddy checks them first, and releases leave them
        alone. Empty it to remove it.
      </p>
      <Form submit="Save snippet" onSubmit={save} onCancel={onClose}>
        <textarea
          aria-label="Caddy directives"
          className="file-text"
          rows={10}
          spellCheck={false}
          placeholder={'encode gzip\nheader X-Robots-Tag noindex'}
          value={snippet}
          onChange={(event) => setSnippet(event.target.value)}
        />
      </Form>
    </Dialog>
  );
}
