import { type ReactNode, useState } from 'react';
import { labelOf } from '../../controller/contract/field-labels.ts';
import { type Recipe, recipeInput, scrubOf } from '../../controller/contract/recipe.ts';
import { endpointName } from '../../controller/contract/releases.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { call } from '../api/call.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { ExactText } from '../components/ExactText.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';

const list = (text: string) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
/** What is not a number is sent as typed, so that the answer names the field. */
const number = (text: string) => (/^\d+$/.test(text) ? Number(text) : text);
function endpoint(text: string) {
  const [service, port = ''] = text.split(/\s*:\s*/);
  return { service, port: number(port) };
}

const fields = {
  folder: { placeholder: 'Its top', read: String },
  composeFiles: { placeholder: 'Inferred', read: list },
  dockerfile: { placeholder: 'docker/Dockerfile', read: String },
  service: { placeholder: 'Inferred', read: String },
  port: { placeholder: 'Inferred', read: number },
  endpoints: {
    placeholder: 'None, or such as api:8080',
    read: (text: string) => list(text).map(endpoint),
  },
  host: { placeholder: 'Any', read: String },
  healthPath: { placeholder: '/', read: String },
  healthSeconds: { placeholder: '90', read: number },
  migrate: { placeholder: 'None', read: String },
  jobs: { placeholder: 'Inferred', read: list },
  profiles: { placeholder: 'None', read: list },
  publicPorts: {
    placeholder: 'None',
    read: (text: string) => list(text).map(number),
  },
  secrets: { placeholder: 'All of them', read: list },
  environmentFor: { placeholder: 'Inferred', read: list },
  start: { placeholder: 'Inferred', read: String },
  dataFolders: { placeholder: 'None', read: list },
  buildSecrets: { placeholder: 'Inferred', read: list },
};
type Name = keyof typeof fields;
const names = Object.keys(fields) as Name[];
const forRepositories: Name[] = ['folder', 'dockerfile', 'start', 'dataFolders', 'buildSecrets'];

export function RecipeForm({
  applicationId,
  recipe,
  hasRepository,
  onDone,
}: {
  applicationId: string;
  recipe: Recipe;
  /** With none, the files have a form of their own. */
  hasRepository: boolean;
  onDone(): void;
}): ReactNode {
  const shown = (name: Name) =>
    (name === 'endpoints' ? (recipe.endpoints?.map(endpointName) ?? []) : [recipe[name] ?? []].flat()).join(', ');
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});
  const [http, setHttp] = useState(recipe.http);
  const [flags, setFlags] = useState({ rehearse: recipe.rehearse, isolate: recipe.isolate });
  const [scrub, setScrub] = useState({ command: '', service: '', ...scrubOf(recipe) });
  const [files, setFiles] = useState(recipe.files ?? []);

  async function save(): Promise<void> {
    const changed = Object.entries(typed).map(([name, text]) => [
      name,
      text.trim() ? fields[name as Name].read(text.trim()) : undefined,
    ]);
    const [command, service] = [scrub.command.trim(), scrub.service.trim()];
    const body = {
      ...recipe,
      ...Object.fromEntries(changed),
      ...flags,
      http,
      scrub: command ? (service ? { command, service } : command) : undefined,
      files: files.length > 0 ? files : undefined,
    };
    await call(releaseRoutes.saveRecipe, { applicationId, body });
    onDone();
  }

  // Unticked leaves the choice to hallvi.yaml, unless the saved recipe had said no.
  const flag = (name: keyof typeof flags, label: string) => (
    <Checkbox
      checked={flags[name] ?? false}
      onChange={(checked) => setFlags({ ...flags, [name]: checked || (recipe[name] === false ? false : undefined) })}
    >
      {label}
    </Checkbox>
  );

  return (
    <Form submit="Save" onSubmit={save} onCancel={onDone}>
      <p className="soft">
        Fill in only what Hallvi cannot tell by itself. It applies from the next deploy. Separate several with commas.
      </p>
      <div className="recipe-fields">
        {names
          .filter((name) => hasRepository || !forRepositories.includes(name))
          .map((name) => (
            <Field
              key={name}
              label={labelOf(recipeInput, [name]) ?? name}
              placeholder={fields[name].placeholder}
              value={typed[name] ?? shown(name)}
              onChange={(text) => setTyped({ ...typed, [name]: text })}
            />
          ))}
        <Field
          label="Scrub command, for copied data"
          placeholder="None"
          value={scrub.command}
          onChange={(command) => setScrub({ ...scrub, command })}
        />
        <Field
          label="The service that runs it"
          placeholder="The web service"
          value={scrub.service}
          onChange={(service) => setScrub({ ...scrub, service })}
        />
      </div>
      <Checkbox checked={http === false} onChange={(checked) => setHttp(checked ? false : undefined)}>
        It answers no HTTP, like a bot or a game server
      </Checkbox>
      {flag('rehearse', 'Rehearse each release on the newest backup first, and stop if that fails')}
      {flag('isolate', 'It is a second copy, such as staging, so it gets volumes and networks of its own')}
      {hasRepository &&
        files.map((file) => (
          <div key={file.path}>
            <div className="row">
              <span className="grow">
                <code>{file.path}</code> is added to each commit
              </span>
              <button
                type="button"
                className="button quiet small"
                aria-label={`Remove ${file.path}`}
                onClick={() => setFiles(files.filter((other) => other !== file))}
              >
                Remove
              </button>
            </div>
            <pre>
              <ExactText text={file.content.trimEnd()} />
            </pre>
          </div>
        ))}
    </Form>
  );
}
