import { type ReactNode, useState } from 'react';
import type { Recipe } from '../../controller/contract/recipe.ts';
import { autoDeployRoutes } from '../../controller/contract/routes/auto-deploy.ts';
import { imageRoutes } from '../../controller/contract/routes/images.ts';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import { variableRoutes } from '../../controller/contract/routes/variables.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { HowToDeployForm } from '../branch/HowToDeployForm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { RecipeForm } from '../deployments/RecipeForm.tsx';
import { RegistryLogins } from '../deployments/RegistryLogins.tsx';
import { ImportForm } from '../secrets/ImportForm.tsx';
import { SecretForm } from '../secrets/SecretForm.tsx';
import { VariableForm } from '../secrets/VariableForm.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

/** What the owner can change before a deploy, without leaving the path. */
export function Adjustments({ application, recipe }: ApplicationProps & { recipe: Recipe }): ReactNode {
  const { id: applicationId, repositoryUrl } = application;
  const [open, setOpen] = useState<string | null>(null);
  const variables = useRead(variableRoutes.list, { applicationId }).answer?.variables ?? [];
  const secrets = useRead(secretRoutes.list, { applicationId }).answer?.secrets.map(({ name }) => name) ?? [];
  const branch = useRead(autoDeployRoutes.read, { applicationId }).answer;
  const logins = useRead(imageRoutes.images, { applicationId }).answer?.logins ?? [];
  const close = () => setOpen(null);
  const form = { applicationId, onDone: close };
  const variableForm = {
    variables: variables.map(({ name }) => name),
    secrets,
    onSave: (name: string, value: string) =>
      call(variableRoutes.save, { applicationId, name, body: { value } }).then(close),
    onCancel: close,
  };

  /** A button, and the dialog that it opens. */
  const opens = (title: string, content: ReactNode, label: ReactNode = title) => (
    <span key={title}>
      <button type="button" className="button small" aria-label={title} onClick={() => setOpen(title)}>
        {label}
      </button>
      {open === title && (
        <Dialog title={title} wide onClose={close}>
          {content}
        </Dialog>
      )}
    </span>
  );
  const stored = (name: string, value: string, content: ReactNode) => (
    <li key={name} className="row">
      <code className="secret-name">{name}</code>
      <span className="grow clip soft">{value}</span>
      {opens(`Change ${name}`, content, 'Change')}
    </li>
  );

  return (
    <section className="stack" aria-label="Values and settings">
      <h2>Values and settings</h2>
      {variables.length + secrets.length > 0 && (
        <ul className="list">
          {variables.map((it) => stored(it.name, it.value, <VariableForm variable={it} {...variableForm} />))}
          {secrets.map((name) => stored(name, 'A secret', <SecretForm name={name} stored={secrets} {...form} />))}
        </ul>
      )}
      <div className="row wraps">
        {opens('Add a variable', <VariableForm {...variableForm} />)}
        {opens('Add a secret', <SecretForm stored={secrets} {...form} />)}
        {opens('Import a .env file', <ImportForm applicationId={applicationId} onImported={close} onCancel={close} />)}
        {opens('Recipe', <RecipeForm recipe={recipe} hasRepository={repositoryUrl !== null} {...form} />)}
        {repositoryUrl && branch && opens('Branch', <HowToDeployForm current={branch} {...form} />)}
        {opens('Registry logins', <RegistryLogins logins={logins} {...form} />)}
      </div>
    </section>
  );
}
