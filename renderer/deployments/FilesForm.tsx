import { type ReactNode, useState } from 'react';
import type { Recipe } from '../../controller/contract/recipe.ts';
import type { RecipeSaved } from '../../controller/contract/releases.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { call } from '../api/call.ts';
import { Field } from '../components/Field.tsx';
import { FileText } from '../components/FileText.tsx';
import { Form } from '../components/Form.tsx';

interface FilesFormProps {
  applicationId: string;
  recipe: Recipe;
  onSaved(saved: RecipeSaved): void;
  onCancel(): void;
}

const draftOf = (path: string, content = '') => ({ key: crypto.randomUUID(), path, content, isNew: !path });
type Draft = ReturnType<typeof draftOf>;

/** The files of an application with no repository. */
export function FilesForm({ applicationId, recipe, onSaved, onCancel }: FilesFormProps): ReactNode {
  const [drafts, setDrafts] = useState(() =>
    recipe.files?.length ? recipe.files.map(({ path, content }) => draftOf(path, content)) : [draftOf('compose.yaml')],
  );
  const change = (draft: Draft, fields: Partial<Draft>) =>
    setDrafts((all) => all.map((each) => (each.key === draft.key ? { ...each, ...fields } : each)));

  async function save(): Promise<void> {
    const files = drafts.map(({ path, content }) => ({ path, content }));
    onSaved(await call(releaseRoutes.saveRecipe, { applicationId, body: { ...recipe, files } }));
  }

  const addFile = drafts.length < 10 && (
    <button type="button" className="button" onClick={() => setDrafts([...drafts, draftOf('')])}>
      Add a file
    </button>
  );
  return (
    <Form submit="Save" onSubmit={save} onCancel={onCancel} actions={addFile}>
      <p className="soft">
        A change applies from the next deploy. Passwords in a service’s environment become secrets.
      </p>
      {drafts.map((draft) => (
        <div key={draft.key} className="stack">
          {draft.isNew && (
            <Field
              label="Path"
              required
              autoFocus
              placeholder="config/app.ini"
              value={draft.path}
              onChange={(path) => change(draft, { path })}
            />
          )}
          <FileText
            label={draft.path || 'Its text'}
            value={draft.content}
            onChange={(content) => change(draft, { content })}
          >
            {drafts.length > 1 && (
              <button
                type="button"
                className="button quiet small"
                aria-label={`Remove ${draft.path || 'this file'}`}
                onClick={() => setDrafts(drafts.filter((other) => other !== draft))}
              >
                Remove
              </button>
            )}
          </FileText>
        </div>
      ))}
    </Form>
  );
}
