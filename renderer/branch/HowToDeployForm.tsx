import { type ReactNode, useId, useState } from 'react';
import type { BranchWatch } from '../../controller/contract/automatic-deployment.ts';
import { autoDeployRoutes } from '../../controller/contract/routes/auto-deploy.ts';
import { repositoryRoutes } from '../../controller/contract/routes/repository.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';

interface HowToDeployFormProps {
  applicationId: string;
  current?: BranchWatch;
  onDone?(): void;
  actions?: ReactNode;
}

export function HowToDeployForm({ applicationId, current, onDone, actions }: HowToDeployFormProps): ReactNode {
  const { answer, problem } = useRead(repositoryRoutes.branches, { applicationId });
  const [mode, setMode] = useState(current?.mode ?? 'manual');
  const [typed, setTyped] = useState<string>();
  const listId = useId();
  const shown = typed ?? (current ? current.branch : answer?.current) ?? '';
  // Only an edit is sent, and an emptied field goes back to the repository's default.
  const branch = typed === undefined ? undefined : typed.trim() || null;

  return (
    <Form
      submit="Save"
      onSubmit={() => call(autoDeployRoutes.change, { applicationId, body: { mode, branch } }).then(onDone)}
      onCancel={onDone}
      actions={actions}
    >
      <Choices
        label="When to deploy"
        options={{ manual: 'When I ask', automatic: 'On each new commit' }}
        value={mode}
        onChange={setMode}
      />
      <Field
        label="Branch"
        list={listId}
        placeholder="The repository’s default"
        hint={
          mode === 'automatic' &&
          'Hallvi watches it while it is running, starting with its newest commit. The permission mode applies to each release.'
        }
        value={shown}
        onChange={setTyped}
      />
      <datalist id={listId}>
        {answer?.branches.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Problem text={problem} />
    </Form>
  );
}
