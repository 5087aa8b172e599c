import './shell.css';
import { GitBranch, House, LogOut, Menu, Plus, Server, Settings, Sparkles, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { needsOf } from '../../controller/contract/needs.ts';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { useFeed } from '../api/feed.ts';
import { useNeeds, useOverview } from '../api/overview.ts';
import { signOut } from '../api/sign-in.ts';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { RequestedApproval } from '../conversation/ApprovalDialog.tsx';
import icon from '../icon.svg';
import { PaletteButton } from '../palette/PaletteButton.tsx';
import { grouped, isPreview, memberName, projectPath } from '../projects/members.ts';
import type { ApplicationProps } from './WithApplication.tsx';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { applications, model } = useOverview();
  const lost = useFeed((feed) => feed.lost);
  const needs = useNeeds();
  // On a narrow screen, the sidebar is a bar that opens over the page.
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <div className={open ? 'shell open' : 'shell'}>
      <nav className="sidebar" aria-label="Hallvi">
        <p className="brand row">
          <img src={icon} alt="" width={18} height={18} />
          <strong className="grow">Hallvi</strong>
          <button type="button" className="button quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? <X size={16} aria-hidden /> : <Menu size={16} aria-hidden />}
            Menu
          </button>
        </p>
        <PaletteButton onOpen={close} />
        <SidebarLink href="/" onClick={close}>
          <House size={14} aria-hidden />
          <span className="grow">Home</span>
          {needs.length > 0 && (
            <span className={`count ${needs[0]?.tone}`} title="Things that need you">
              {needs.length}
            </span>
          )}
        </SidebarLink>
        <SidebarLink href="/servers" onClick={close}>
          <Server size={14} aria-hidden />
          Servers
        </SidebarLink>
        <h2 className="soft small">Applications</h2>
        <div className="applications">
          {grouped(applications).map((members) => (
            <Group key={members[0]?.id} members={members} onClick={close} />
          ))}
        </div>
        <SidebarLink href="/applications/new" onClick={close}>
          <Plus size={14} aria-hidden />
          <span className="soft">Add application</span>
        </SidebarLink>
        <span className="grow" />
        {!model && (
          <Link href="/settings/model" className="row" onClick={close}>
            <Sparkles size={14} aria-hidden />
            Connect a model
          </Link>
        )}
        <SidebarLink href="/settings" onClick={close}>
          <Settings size={14} aria-hidden />
          Settings
        </SidebarLink>
        {!window.hallviDesktop && (
          <button type="button" className="row" onClick={signOut}>
            <LogOut size={14} aria-hidden />
            Sign out
          </button>
        )}
      </nav>
      <main>
        <Problem text={lost ? 'Hallvi is not answering, so what you see may be out of date. Trying again…' : null} />
        {children}
      </main>
      <RequestedApproval />
    </div>
  );
}

/** A project with its members, or an application that is in none. */
function Group({ members, onClick }: { members: OwnerApplication[]; onClick(): void }): ReactNode {
  const project = members[0]?.project;
  const links = members.map((application) => (
    <SidebarLink key={application.id} href={`/applications/${application.id}`} onClick={onClick}>
      {isPreview(application) && <GitBranch size={12} className="soft" role="img" aria-label="Preview" />}
      <span className={isPreview(application) ? 'grow clip soft small' : 'grow clip'}>
        {memberName(application, members)}
      </span>
      <Mark application={application} />
    </SidebarLink>
  ));
  if (!project) return links;
  return (
    <>
      <SidebarLink href={projectPath(project.id)} onClick={onClick}>
        <span className="grow clip">{project.name}</span>
      </SidebarLink>
      <section className="members" aria-label={`In ${project.name}`}>
        {links}
      </section>
    </>
  );
}

/** Its gravest need, or else its work. */
function Mark({ application }: ApplicationProps): ReactNode {
  const [need] = needsOf({ applications: [application] });
  if (need) return <Status tone={need.tone}>{need.tone === 'waiting' ? 'Needs you' : 'Trouble'}</Status>;
  return application.status === 'working' && <Status tone="busy">Working</Status>;
}

function SidebarLink({ href, onClick, children }: { href: string; onClick(): void; children: ReactNode }): ReactNode {
  const [location] = useLocation();
  const current = location === href || location.startsWith(`${href}/`);
  return (
    <Link href={href} className="row" aria-current={current ? 'page' : undefined} onClick={onClick}>
      {children}
    </Link>
  );
}
