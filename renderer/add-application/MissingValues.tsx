import '../secrets/secrets.css';
import { type ReactNode, useEffect, useId } from 'react';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import { setupRoutes } from '../../controller/contract/routes/setup.ts';
import type { MissingValue } from '../../controller/contract/setup.ts';
import { call } from '../api/call.ts';
import { forgetDraft, useDraft } from '../api/drafts.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

interface Typed {
  value: string;
  isSecret: boolean;
}

interface MissingValuesProps {
  applicationId: string;
  missing: MissingValue[];
  /** Told whether a value is typed that a deploy would not get yet. */
  onUnsaved(hasUnsaved: boolean): void;
}

export function MissingValues({ applicationId, missing, onUnsaved }: MissingValuesProps): ReactNode {
  const draft = `values of ${applicationId}`;
  const [typed, setTyped] = useDraft<Record<string, Typed>>(draft, {}, () => true);
  const generating = useAction();
  const rows = missing.map((each) => ({ ...each, value: '', isSecret: each.kind === 'secret', ...typed[each.name] }));
  const values = rows
    .filter(({ value }) => value !== '')
    .map(({ name, value, isSecret }) => ({ name, value, isSecret }));
  const hasUnsaved = values.length > 0;
  useEffect(() => {
    onUnsaved(hasUnsaved);
    return () => onUnsaved(false);
  }, [onUnsaved, hasUnsaved]);

  function type(name: string, { value, isSecret }: Typed): void {
    setTyped({ ...typed, [name]: { value, isSecret } });
  }
  async function save(): Promise<void> {
    await call(setupRoutes.saveValues, { applicationId, body: { values } });
    forgetDraft(draft);
  }

  return (
    <section
      className={`panel stack ${rows.some(({ required }) => required) ? 'waiting' : ''}`}
      aria-label="Missing values"
    >
      <div>
        <h2>Missing values</h2>
        <p className="soft">
          A secret is sealed, and hidden from Pi and coding agents. A value that looks like a credential always becomes
          one.
        </p>
      </div>
      <Form submit="Save values" disabled={!hasUnsaved} onSubmit={save}>
        {rows.map((row) => (
          <MissingField
            key={row.name}
            row={row}
            onChange={(change) => type(row.name, { ...row, ...change })}
            onGenerate={() => generating.run(() => call(secretRoutes.generate, { applicationId, name: row.name }))}
          />
        ))}
        <Problem text={generating.problem} />
      </Form>
    </section>
  );
}

interface MissingFieldProps {
  row: MissingValue & Typed;
  onChange(change: Partial<Typed>): void;
  onGenerate(): void;
}

/** A text area, because a password field would drop the line breaks of a pasted key. Only Shift+Enter types one. */
function MissingField({
  row: { name, required, hint, value, isSecret },
  onChange,
  onGenerate,
}: MissingFieldProps): ReactNode {
  const id = useId();
  const notes = [
    hint,
    !required && 'Optional: without a value it is left empty.',
    value !== value.trim() && 'It starts or ends with a space or a line break, which will be part of the value.',
  ].filter(Boolean);
  return (
    <fieldset className="field missing-value" aria-label={`Value of ${name}`}>
      <div className="row">
        <label htmlFor={id} className="grow secret-name">
          {name}
        </label>
        {isSecret && value === '' && (
          <button type="button" className="button small" onClick={onGenerate}>
            Generate one
          </button>
        )}
        <Checkbox checked={isSecret} onChange={(isSecret) => onChange({ isSecret })}>
          Secret
        </Checkbox>
      </div>
      <textarea
        id={id}
        className={`file-text secret-text grows ${isSecret ? 'masked' : ''}`}
        rows={1}
        autoComplete="off"
        spellCheck={false}
        aria-describedby={`${id}-hint`}
        value={value}
        onChange={(event) => onChange({ value: event.target.value })}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && event.preventDefault()}
      />
      <p id={`${id}-hint`} className="soft small" aria-live="polite">
        {notes.join(' · ')}
      </p>
    </fieldset>
  );
}
