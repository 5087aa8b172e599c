import { type ReactNode, useId, useState } from 'react';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import type { SecretsImport } from '../../controller/contract/secrets.ts';
import { call } from '../api/call.ts';
import { Form } from '../components/Form.tsx';

interface ImportFormProps {
  applicationId: string;
  onImported(result: SecretsImport): void;
  onCancel(): void;
}

export function ImportForm({ applicationId, onImported, onCancel }: ImportFormProps): ReactNode {
  const [text, setText] = useState('');
  const [file, setFile] = useState<File>();
  const id = useId();

  async function submit(): Promise<void> {
    const body = file ? { base64: await base64Of(file) } : { text };
    onImported(await call(secretRoutes.import, { applicationId, body }));
  }

  return (
    <Form submit="Import" onSubmit={submit} onCancel={onCancel} disabled={!file && !text.trim()}>
      <div className="field">
        <label htmlFor={`${id}-text`}>Paste its text</label>
        <textarea
          id={`${id}-text`}
          className="secret-text"
          rows={8}
          placeholder="NAME=value"
          autoComplete="off"
          spellCheck={false}
          disabled={file !== undefined}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </div>
      <div className="field">
        <label htmlFor={`${id}-file`}>Or choose the file</label>
        <input
          id={`${id}-file`}
          type="file"
          onChange={(event) => setFile(event.target.files?.[0])}
          // Otherwise choosing the same file again, after correcting it, would not count as a change.
          onClick={(event) => {
            event.currentTarget.value = '';
            setFile(undefined);
          }}
        />
      </div>
      <p className="soft small">
        A name that is already stored gets the new value, and keeps its earlier one. The others stay as they are.
      </p>
    </Form>
  );
}

/** The bytes go as they are, since the controller works out the encoding. */
async function base64Of(file: File): Promise<string> {
  if (file.size > 700_000) throw new Error(`${file.name} is too large to be a .env file. Choose another.`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
  });
  return btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(''));
}
