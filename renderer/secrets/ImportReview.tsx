import { type ReactNode, useState } from 'react';
import { counted } from '../../controller/contract/text.ts';
import type { ComposeReading, ImportChoice, ImportEntry, ValueKind } from '../../controller/contract/variables.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Form } from '../components/Form.tsx';
import { PlainValue } from './PlainValue.tsx';

type Choice = Required<ImportChoice>;

interface ImportReviewProps {
  entries: ImportEntry[];
  onImport(choices: Choice[]): Promise<void>;
  onCancel(): void;
}

/** Shows what Hallvi proposes for each name, for the owner to change. */
export function ImportReview({ entries, onImport, onCancel }: ImportReviewProps): ReactNode {
  const [rows, setRows] = useState(() => entries.map((entry) => ({ entry, kind: entry.kind, expand: false })));
  const secrets = rows.filter(({ kind }) => kind === 'secret').length;
  const withDollars = entries.filter(({ compose }) => compose).length;

  return (
    <Form
      submit={`Import ${counted(rows.length - secrets, 'variable')} and ${counted(secrets, 'secret')}`}
      onSubmit={() => onImport(rows.map(({ entry: { name }, kind, expand }) => ({ name, kind, expand })))}
      onCancel={onCancel}
    >
      <p className="soft">
        Check which is which. Pi and coding agents can read a variable, and a secret is hidden from them.
        {withDollars > 0 && ` Compose would read ${counted(withDollars, 'value')} differently, because of a “$”.`}
      </p>
      <ul className="list" aria-label="Names in the file">
        {rows.map((row) => (
          <Row
            key={row.entry.name}
            {...row}
            onChange={(change) => setRows(rows.map((each) => (each === row ? { ...row, ...change } : each)))}
          />
        ))}
      </ul>
    </Form>
  );
}

interface RowProps extends Omit<Choice, 'name'> {
  entry: ImportEntry;
  onChange(change: Partial<Omit<Choice, 'name'>>): void;
}

function Row({ entry, kind, expand, onChange }: RowProps): ReactNode {
  const { name, value, reason, stored, compose } = entry;
  const shown = kind === 'variable';
  const disclosed = shown && stored === 'secret';
  return (
    <li className="import-row" aria-label={name}>
      <div className="row">
        <code className="secret-name clip">{name}</code>
        <span className="soft small grow">{kind === entry.kind ? reason : 'Your choice'}</span>
        <select
          aria-label={`Import ${name} as`}
          value={kind}
          onChange={(event) => onChange({ kind: event.target.value as ValueKind })}
        >
          <option value="variable">Variable</option>
          <option value="secret">Secret</option>
        </select>
      </div>
      {shown && <PlainValue value={value} />}
      {disclosed && <p className="small">It is a secret now, and will no longer be hidden.</p>}
      {compose && (
        <div className="panel waiting small">
          <Reading {...{ name, compose, shown, expand }} onChange={(next) => onChange({ expand: next })} />
        </div>
      )}
    </li>
  );
}

interface ReadingProps {
  name: string;
  compose: ComposeReading;
  /** A secret's reading is not, nor are the names in it: they may be part of a password. */
  shown: boolean;
  expand: boolean;
  onChange(expand: boolean): void;
}

function Reading({ name, compose, shown, expand, onChange }: ReadingProps): ReactNode {
  if ('problem' in compose) return <p>It is kept as written, which Compose would refuse. {compose.problem}</p>;
  const { value, unset } = compose;
  return (
    <>
      <Checkbox checked={expand} onChange={onChange}>
        Read the “$” in {name} as Compose does
      </Checkbox>
      {shown ? <PlainValue value={value} /> : <p>Compose fills in each $NAME, and reads $$ as one $.</p>}
      {unset.length > 0 && (
        <p>It would leave out {shown ? unset.join(', ') : counted(unset.length, 'name')}, for lack of a value.</p>
      )}
    </>
  );
}
