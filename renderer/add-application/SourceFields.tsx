import type { ReactNode } from 'react';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { FileText } from '../components/FileText.tsx';

const kinds = {
  repository: 'A repository',
  image: 'An image',
  compose: 'A Compose file',
  running: 'A stack that already runs',
};

/** What was typed for each kind stays while another is chosen. */
export const emptySource = {
  kind: 'repository' as keyof typeof kinds,
  repositoryUrl: '',
  image: '',
  port: '',
  compose: '',
};
export type TypedSource = typeof emptySource;

export function sourceInput({ kind, repositoryUrl, image, port, compose }: TypedSource): object {
  return {
    repository: { repositoryUrl },
    image: { image, port: port ? Number(port) : undefined },
    compose: { compose },
    running: { repositoryUrl },
  }[kind];
}

export function SourceFields({
  value,
  onChange,
}: {
  value: TypedSource;
  onChange(value: TypedSource): void;
}): ReactNode {
  const field = (name: Exclude<keyof TypedSource, 'kind'>) => ({
    value: value[name],
    onChange: (text: string) => onChange({ ...value, [name]: text }),
  });
  return (
    <>
      <Choices
        label="What it runs"
        options={kinds}
        value={value.kind}
        onChange={(kind) => onChange({ ...value, kind })}
      />
      {(value.kind === 'repository' || value.kind === 'running') && (
        <Field
          label="Repository"
          placeholder="Optional"
          hint="A git address, or the full path of a folder on this computer."
          {...field('repositoryUrl')}
        />
      )}
      {value.kind === 'image' && (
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
      {value.kind === 'compose' && <FileText label="Compose file" placeholder="Paste its text" {...field('compose')} />}
      {value.kind === 'running' && (
        <p className="soft small">
          Next you choose one of the server’s Compose projects. With no repository, it keeps the images that it has.
        </p>
      )}
      {(value.kind === 'image' || value.kind === 'compose') && (
        <p className="soft small">
          {value.kind === 'image'
            ? 'Hallvi writes a Compose file for it.'
            : 'Passwords in its environment become secrets, and the rest is stored unencrypted.'}{' '}
          On the Deployments screen you can edit the file, and add a login for a private image.
        </p>
      )}
    </>
  );
}
