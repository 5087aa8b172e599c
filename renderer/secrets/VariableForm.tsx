import { type ReactNode, useState } from 'react';
import { parseInput } from '../../controller/contract/inputs.ts';
import type { Variable } from '../../controller/contract/variables.ts';
import { variableName } from '../../controller/contract/variables.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { ValueField } from './ValueField.tsx';

interface VariableFormProps {
  /** Without it the owner adds one. */
  variable?: Pick<Variable, 'name' | 'value'>;
  /** The names that are taken. */
  variables?: string[];
  secrets?: string[];
  onSave(name: string, value: string): Promise<void>;
  onCancel(): void;
}

export function VariableForm({
  variable,
  variables = [],
  secrets = [],
  onSave,
  onCancel,
}: VariableFormProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [value, setValue] = useState(variable?.value ?? '');
  const name = variable?.name ?? typed.trim();
  const isSecret = secrets.includes(name);

  return (
    <Form
      submit={isSecret || variables.includes(name) ? 'Replace value' : 'Save variable'}
      onSubmit={async () => onSave(parseInput(variableName, name), value)}
      onCancel={onCancel}
    >
      {!variable && <Field label="Name" placeholder="LOG_LEVEL" required value={typed} onChange={setTyped} />}
      <ValueField label={variable?.name ?? 'Value'} value={value} onChange={setValue} />
      {isSecret && <p className="panel waiting">{name} is a secret now. Saving makes it a variable.</p>}
    </Form>
  );
}
