import './connections.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { Accounts } from '../accounts/Accounts.tsx';
import { useOverview } from '../api/overview.ts';
import { serverName } from '../application/server-name.ts';
import { Page } from '../components/Page.tsx';
import { modelProviderLabels } from '../model/ModelScreen.tsx';

interface Connection {
  name: string;
  detail?: string;
  /** Where it is changed. */
  links: { label: string; href: string }[];
}

export function ConnectionsSection(): ReactNode {
  const { model, chatGpt, applications } = useOverview();
  const links = [{ label: 'Change', href: '/settings/model' }];
  const models: Connection[] = [];
  if (model) models.push({ name: model.model, detail: model.baseUrl ?? modelProviderLabels[model.provider], links });
  if (chatGpt.state === 'signed-in' && model?.provider !== 'chatgpt')
    models.push({ name: modelProviderLabels.chatgpt, detail: 'Signed in, and not in use', links });

  const servers = shared(applications, '/settings/server', ({ host }) =>
    host ? { name: serverName(host), detail: host.kind === 'ssh' ? host.hostKeyFingerprint : undefined } : null,
  );
  const repositories = shared(applications, '/settings/general', ({ repositoryUrl }) =>
    repositoryUrl ? { name: repositoryUrl } : null,
  );
  return (
    <Page title="Connections" lead="What Hallvi is set up to reach.">
      <Accounts />
      <Connections title="Model" connections={models}>
        None. <Link href="/settings/model">Choose a model</Link> to ask Pi in words.
      </Connections>
      <Connections title="Servers" connections={servers}>
        None. You choose a server when you <Link href="/applications/new">add an application</Link>.
      </Connections>
      <Connections title="Repositories" connections={repositories}>
        None. An application needs one to be deployed from its code.
      </Connections>
    </Page>
  );
}

/** One connection for each thing that applications use, with a link to `view` of each that does. */
function shared(
  applications: OwnerApplication[],
  view: string,
  describe: (application: OwnerApplication) => Omit<Connection, 'links'> | null,
): Connection[] {
  const connections = new Map<string, Connection>();
  for (const application of applications) {
    const described = describe(application);
    if (!described) continue;
    const links = connections.get(described.name)?.links ?? [];
    const link = { label: application.name, href: `/applications/${application.id}${view}` };
    connections.set(described.name, { ...described, links: [...links, link] });
  }
  return [...connections.values()];
}

/** Its children stand in for an empty list. */
function Connections({
  title,
  connections,
  children,
}: {
  title: string;
  connections: Connection[];
  children: ReactNode;
}): ReactNode {
  return (
    <section className="stack" aria-label={title}>
      <h2>{title}</h2>
      <ul className="list">
        {connections.length === 0 && <li className="soft">{children}</li>}
        {connections.map(({ name, detail, links }) => (
          <li key={name} className="connection">
            <p>{name}</p>
            {detail && <p className="soft small">{detail}</p>}
            <p className="row small">
              {links.map(({ label, href }) => (
                <Link key={href} href={href}>
                  {label}
                </Link>
              ))}
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}
