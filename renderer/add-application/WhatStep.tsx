import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { setupRoutes } from '../../controller/contract/routes/setup.ts';
import { call } from '../api/call.ts';
import { forgetDraft, saveDraft, useDraft } from '../api/drafts.ts';
import { readOverview } from '../api/overview.ts';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { FileText } from '../components/FileText.tsx';
import { Form } from '../components/Form.tsx';
import { adoptsDraft, readSetup, type StepProps, setupPath } from './steps.ts';

const kinds = {
  repository: 'A repository',
  compose: 'A Compose file',
  image: 'An image',
  running: 'What already runs',
  none: 'Nothing yet',
};

/** What was typed for each kind stays while another is chosen. */
const empty = {
  kind: 'repository' as keyof typeof kinds,
  name: '',
  repositoryUrl: '',
  image: '',
  port: '',
  compose: '',
};
type Typed = typeof empty;

/** The first step, before there is an application. */
export function NewSource(): ReactNode {
  const [, navigate] = useLocation();
  async function add(typed: Typed): Promise<void> {
    const { id } = await call(applicationRoutes.add, { body: bodyOf(typed) });
    saveDraft(adoptsDraft(id), typed.kind === 'running');
    await readOverview();
    // Back then leads to this application's first step, and not to a form that would add another.
    navigate(setupPath(id, 'what'), { replace: true });
    navigate(setupPath(id, 'where'));
  }
  return <SourceForm draft="source" saved={empty} onSubmit={add} />;
}

export function WhatStep({ application: { id, name }, setup, go }: StepProps): ReactNode {
  const { source } = setup;
  const [adopts, setAdopts] = useDraft(adoptsDraft(id), setup.adopts);
  const port = source.kind === 'image' ? String(source.port ?? '') : '';
  async function change(typed: Typed): Promise<void> {
    await call(setupRoutes.changeSource, { applicationId: id, body: bodyOf(typed) });
    setAdopts(typed.kind === 'running');
    await readSetup(id);
    go('where');
  }
  const saved: Typed = { ...empty, ...source, name, port, kind: adopts ? 'running' : source.kind };
  return <SourceForm draft={`source of ${id}`} saved={saved} onSubmit={change} />;
}

function bodyOf(typed: Typed) {
  const { kind, repositoryUrl, image, port, compose } = typed;
  const sources = {
    repository: () => ({ repositoryUrl: filled('Repository', repositoryUrl) }),
    compose: () => ({ compose: filled('Compose file', compose) }),
    image: () => ({ image: filled('Image', image), port: port ? Number(port) : undefined }),
    running: () => ({ repositoryUrl }),
    none: () => ({}),
  };
  return { name: typed.name.trim() || suggestedName(typed), ...sources[kind]() };
}

/** A browser takes spaces for an answer, and the controller takes them for having no source. */
function filled(label: string, text: string): string {
  if (!text.trim()) throw new Error(`“${label}” cannot be empty.`);
  return text;
}

const mayHoldSecret = ({ compose, repositoryUrl }: Typed) =>
  compose !== '' || /^\s*https?:\/\/[^/]*@/i.test(repositoryUrl);

/** The last part of the repository's address or the image's name. */
function suggestedName({ kind, repositoryUrl, image }: Typed): string {
  const path = { repository: repositoryUrl, running: repositoryUrl, image, compose: '', none: '' }[kind];
  const withoutBranch = path.trim().replace(/(\/-)?\/(tree|src\/branch)\/.*/, '');
  return /([\w.-]+?)(\.git)?([:@][^/]*)?["'/]*$/.exec(withoutBranch)?.[1]?.slice(0, 80) ?? '';
}

interface SourceFormProps {
  draft: string;
  saved: Typed;
  onSubmit(typed: Typed): Promise<void>;
}

function SourceForm({ draft, saved, onSubmit }: SourceFormProps): ReactNode {
  const [typed, setTyped] = useDraft(draft, saved, mayHoldSecret);
  const { kind } = typed;
  const suggested = suggestedName(typed);
  const field = (name: Exclude<keyof Typed, 'kind'>) => ({
    value: typed[name],
    onChange: (text: string) => setTyped({ ...typed, [name]: text }),
  });

  return (
    <Form submit="Continue" onSubmit={() => onSubmit(typed).then(() => forgetDraft(draft))}>
      <Choices label="What it runs" options={kinds} value={kind} onChange={(kind) => setTyped({ ...typed, kind })} />
      {kind === 'repository' && (
        <Field
          label="Repository"
          required
          placeholder="https://github.com/you/shop"
          hint="A git address, or the full path of a folder on this computer. It needs a Compose file or a Dockerfile, or is a static site, or a Node or Python application."
          {...field('repositoryUrl')}
        />
      )}
      {kind === 'compose' && (
        <>
          <FileText label="Compose file" placeholder="Paste its text" {...field('compose')} />
          <p className="soft small">Passwords in its environment become secrets, and the rest is stored unencrypted.</p>
        </>
      )}
      {kind === 'image' && (
        <div className="fields">
          <Field label="Image" required placeholder="louislam/uptime-kuma:2" {...field('image')} />
          <Field
            label="Its HTTP port"
            type="number"
            min={1}
            max={65_535}
            placeholder="The one it exposes"
            {...field('port')}
          />
        </div>
      )}
      {kind === 'running' && (
        <>
          <p className="soft">
            Hallvi takes over a Compose project on your server, with its data. You pick it in Review.
          </p>
          <Field
            label="Repository"
            placeholder="Optional"
            hint="For its later releases. With none, it keeps the images that it has."
            {...field('repositoryUrl')}
          />
        </>
      )}
      {kind === 'none' && <p className="soft">For running commands on a server, or only watching a web address.</p>}
      {saved.kind === 'compose' && kind !== 'compose' && (
        <p className="panel waiting">If you continue, Hallvi forgets the Compose file that you gave.</p>
      )}
      <Field label="Name" required={!suggested} placeholder={suggested} maxLength={80} {...field('name')} />
    </Form>
  );
}
