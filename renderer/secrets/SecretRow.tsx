import type { ReactNode } from 'react';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import type { SecretItem } from '../../controller/contract/secrets.ts';
import { call } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { Moment } from '../components/Moment.tsx';
import { type Actions, RowMenu } from '../components/RowActions.tsx';
import { Status } from '../components/Status.tsx';
import { useReveal } from './useReveal.tsx';

interface SecretRowProps {
  applicationId: string;
  secret: SecretItem;
  /** The running release does not have this value. */
  outdated: boolean;
  actions: Actions;
}

export function SecretRow({
  applicationId,
  secret: { name, updatedAt, forPreviews },
  outdated,
  actions,
}: SecretRowProps): ReactNode {
  const read = async () => (await call(secretRoutes.reveal, { applicationId, name })).value;
  const reveal = useReveal(name, read);

  return (
    <li className="stack">
      <div className="row wraps">
        <code className="secret-name clip">{name}</code>
        {outdated && <Status tone="warning">Not in use yet</Status>}
        <span className="soft small grow">
          Set <Moment at={updatedAt} />
          {forPreviews && ' · Previews get it'}
        </span>
        <div className="secret-actions row wraps">
          {reveal.button}
          <CopyButton label="Copy" text={read} />
          <RowMenu name={name} actions={actions} />
        </div>
      </div>
      {reveal.value}
    </li>
  );
}
