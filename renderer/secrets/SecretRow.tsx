import { type ReactNode, useState } from 'react';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import type { SecretItem } from '../../controller/contract/secrets.ts';
import { call } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { ExactText } from '../components/ExactText.tsx';
import { Moment } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

interface SecretRowProps {
  applicationId: string;
  secret: SecretItem;
  onReplace(): void;
  onRemove(): void;
}

/** The page holds a value only while it is shown. */
export function SecretRow({ applicationId, secret, onReplace, onRemove }: SecretRowProps): ReactNode {
  const [shown, setShown] = useState<string | null>(null);
  const { problem, run } = useAction();
  const read = async () => (await call(secretRoutes.reveal, { applicationId, name: secret.name })).value;
  const button = (label: string, onClick: () => void) => (
    <button type="button" className="button quiet small" aria-label={`${label} ${secret.name}`} onClick={onClick}>
      {label}
    </button>
  );

  return (
    <li className="stack">
      <div className="row wraps">
        <code className="secret-name grow clip">{secret.name}</code>
        <span className="soft small">
          Set <Moment at={secret.updatedAt} />
        </span>
        {shown === null
          ? button('Reveal', () => run(async () => setShown(await read())))
          : button('Hide', () => setShown(null))}
        <CopyButton label="Copy" text={read} />
        {button('Replace', onReplace)}
        {button('Remove', onRemove)}
      </div>
      {shown === '' && <p className="soft">It is empty.</p>}
      {shown && (
        <pre>
          <ExactText text={shown} />
        </pre>
      )}
      <Problem text={problem} />
    </li>
  );
}
