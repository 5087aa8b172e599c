import type { ReactNode } from 'react';
import type { SecretsKey } from '../../controller/contract/desktop.ts';
import { settingsRoutes } from '../../controller/contract/routes/settings.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

const places = {
  keyring: {
    title: 'The key is guarded by the system keyring',
    meaning:
      'A copy of the state folder opens no secret by itself, on this computer or another. Move the key to a file before you run Hallvi headless or take the folder to another computer.',
    move: { to: 'file', label: 'Move it to a file' },
  },
  file: {
    title: 'The key is in a file',
    meaning:
      'It is secrets.key in the state folder, and only your user can read it. No keyring protects it: whoever gets a copy of that folder, as from a backup, can open every secret.',
    move: { to: 'keyring', label: 'Move it to the keyring' },
  },
} as const;

export function SecretsKeySection(): ReactNode {
  const { answer, problem } = useRead(settingsRoutes.secretsKey);
  return (
    <Page title="Secrets key" lead="One key seals your secrets, your accounts and each call that waits for approval.">
      <Problem text={problem} />
      {answer && <Place {...answer} />}
    </Page>
  );
}

function Place({ location, keyringProblem }: SecretsKey): ReactNode {
  const { title, meaning, move } = places[location];
  const { busy, problem, run } = useAction();
  return (
    <section className="panel stack">
      <h2>{title}</h2>
      <p>{meaning}</p>
      <Problem text={problem} />
      {location === 'file' && keyringProblem ? (
        <p className="soft">{keyringProblem}</p>
      ) : (
        <p>
          <button
            type="button"
            className="button"
            disabled={busy}
            onClick={() => run(() => call(settingsRoutes.moveSecretsKey, { body: { location: move.to } }))}
          >
            {move.label}
          </button>
        </p>
      )}
    </section>
  );
}
