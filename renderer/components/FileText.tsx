import { type ReactNode, useId, useRef } from 'react';
import { decodeSaved } from '../../controller/contract/text.ts';
import { Problem } from './Problem.tsx';
import { useAction } from './useAction.ts';

interface FileTextProps {
  label: string;
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  /** Further buttons, beside the one that chooses a file. */
  children?: ReactNode;
}

/** A file's text, which is typed, pasted, or read from a file on this computer. */
export function FileText({ label, value, onChange, placeholder, children }: FileTextProps): ReactNode {
  const id = useId();
  const chooser = useRef<HTMLInputElement>(null);
  const reading = useAction();

  async function read(file: File): Promise<void> {
    if (file.size > 200_000) throw new Error(`${file.name} is too large. A file may have up to 50,000 characters.`);
    const text = decodeSaved(new Uint8Array(await file.arrayBuffer()));
    if (text.includes('\uFFFD'))
      throw new Error(`${file.name} is not UTF-8 text. Save it as that, and choose it again.`);
    onChange(text);
  }

  return (
    <div className="field">
      <div className="row">
        <label htmlFor={id} className="grow">
          {label}
        </label>
        <button type="button" className="button small" onClick={() => chooser.current?.click()}>
          Choose a file
        </button>
        {children}
      </div>
      <textarea
        id={id}
        className="file-text"
        rows={Math.min(Math.max(value.split('\n').length, 8), 20)}
        wrap="off"
        required
        autoComplete="off"
        spellCheck={false}
        placeholder={placeholder}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <input
        ref={chooser}
        type="file"
        hidden
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) void reading.run(() => read(file));
          // Otherwise choosing the same file again, after correcting it, would not count as a change.
          target.value = '';
        }}
      />
      <Problem text={reading.problem} />
    </div>
  );
}
