import type { ReactNode } from 'react';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import { variableRoutes } from '../../controller/contract/routes/variables.ts';
import type { SecretsStored } from '../../controller/contract/secrets.ts';
import { call } from '../api/call.ts';
import { Confirm } from '../components/Confirm.tsx';

const changes = {
  removeSecret: {
    route: secretRoutes.remove,
    title: (name: string) => `Remove ${name}?`,
    submit: 'Remove secret',
    danger: true,
    text: 'Its value is kept under Earlier values. What is running keeps it until the next release or restart.',
  },
  removeVariable: {
    route: variableRoutes.remove,
    title: (name: string) => `Remove ${name}?`,
    submit: 'Remove variable',
    danger: true,
    text: 'Hallvi forgets its value. What is running keeps it until the next release or restart.',
  },
  removeOverride: {
    route: variableRoutes.remove,
    title: (name: string) => `Use the project’s ${name}?`,
    submit: 'Remove override',
    danger: true,
    text: 'Hallvi forgets this application’s own value. What is running keeps it until the next release or restart.',
  },
  makeVariable: {
    route: variableRoutes.makeVariable,
    title: (name: string) => `Make ${name} a variable?`,
    submit: 'Stop hiding it',
    danger: true,
    text: 'Its value will be stored unsealed and shown as it is, in output and to Pi, its model’s provider and coding agents. Do this only for a setting, never for a password or a key.',
  },
  makeSecret: {
    route: variableRoutes.makeSecret,
    title: (name: string) => `Make ${name} a secret?`,
    submit: 'Make it a secret',
    danger: false,
    text: 'Its value will be sealed, and hidden from now on. Output that has shown it stays as it is, so if it is a password or a key, change it too.',
  },
};

export type Change = keyof typeof changes;

interface ConfirmChangeProps {
  applicationId: string;
  change: Change;
  name: string;
  onDone(result: SecretsStored): void;
  onCancel(): void;
}

export function ConfirmChange({ applicationId, change, name, onDone, onCancel }: ConfirmChangeProps): ReactNode {
  const { route, title, submit, danger, text } = changes[change];
  const confirm = async () => onDone((await call(route, { applicationId, name })) ?? {});
  return (
    <Confirm title={title(name)} submit={submit} danger={danger} onConfirm={confirm} onClose={onCancel}>
      <p>{text}</p>
    </Confirm>
  );
}
