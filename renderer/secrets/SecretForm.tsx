import './secrets.css';
import { type ReactNode, useState } from 'react';
import { parseInput } from '../../controller/contract/inputs.ts';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import { type DatabasePassword, rotationAdvice } from '../../controller/contract/secrets.ts';
import { variableName } from '../../controller/contract/variables.ts';
import { call } from '../api/call.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { ValueField } from './ValueField.tsx';

interface SecretFormProps {
  applicationId: string;
  /** Without it the owner types one. */
  name?: string;
  /** The names that have a value already. */
  stored?: string[];
  databasePasswords?: DatabasePassword[];
  onDone?(): void;
  actions?: ReactNode;
}

export function SecretForm({
  applicationId,
  name: given,
  stored = [],
  databasePasswords,
  onDone,
  actions,
}: SecretFormProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [value, setValue] = useState('');
  const generating = useAction();
  const name = given ?? typed.trim();
  const exists = stored.includes(name);
  const password = databasePasswords?.find((each) => each.name === name);
  // The name goes into the request's path, where a bad one would not reach the route.
  const secret = () => ({ applicationId, name: parseInput(variableName, name) });
  const generate = () => generating.run(async () => call(secretRoutes.generate, secret()).then(onDone));

  return (
    <Form
      submit={exists ? 'Replace value' : 'Save secret'}
      onSubmit={async () => call(secretRoutes.save, { ...secret(), body: { value } }).then(onDone)}
      onCancel={onDone}
      actions={
        <>
          {!exists && (
            <button type="button" className="button" disabled={!name || value !== ''} onClick={generate}>
              Generate one
            </button>
          )}
          {actions}
        </>
      }
    >
      {!given && <Field label="Name" placeholder="DATABASE_PASSWORD" required value={typed} onChange={setTyped} />}
      <ValueField label={given ?? 'Value'} isSecret value={value} onChange={setValue} />
      {password && <p className="panel waiting">{rotationAdvice(password)} Hallvi offers that next.</p>}
      <Problem text={generating.problem} />
    </Form>
  );
}
