import type { ReactNode } from 'react';
import type { VariableItem } from '../../controller/contract/variables.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { type Actions, RowMenu } from '../components/RowActions.tsx';
import { Status } from '../components/Status.tsx';
import { PlainValue } from './PlainValue.tsx';

interface VariableRowProps {
  variable: VariableItem;
  /** The running release does not have this value. */
  outdated: boolean;
  /** The project has a variable of this name too. */
  overrides: boolean;
  actions: Actions;
}

export function VariableRow({
  variable: { name, value, holdsSecret, shared },
  outdated,
  overrides,
  actions,
}: VariableRowProps): ReactNode {
  return (
    <li>
      <div className="row wraps">
        <code className="secret-name clip">{name}</code>
        {outdated && <Status tone="warning">Not in use yet</Status>}
        <span className="soft small grow">
          {shared ? 'Shared by the project' : overrides && 'Overrides the project’s value'}
        </span>
        <div className="secret-actions row">
          <CopyButton label="Copy" text={value} />
          <RowMenu name={name} actions={actions} />
        </div>
      </div>
      <PlainValue value={value} />
      {holdsSecret && (
        <p className="soft small">It holds a value of the secret {holdsSecret}, which stays hidden in output.</p>
      )}
    </li>
  );
}
