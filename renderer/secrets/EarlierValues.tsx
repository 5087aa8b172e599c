import type { ReactNode } from 'react';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import type { EarlierSecret } from '../../controller/contract/secrets.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Moment } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { useReveal } from './useReveal.tsx';

/** The values that were replaced or removed, newest first. */
export function EarlierValues({ applicationId }: { applicationId: string }): ReactNode {
  const { answer, problem } = useRead(secretRoutes.listEarlier, { applicationId });
  if (!answer?.earlier.length) return <Problem text={problem} />;
  return (
    <section className="stack" aria-label="Earlier values">
      <h2>Earlier values</h2>
      <p className="soft">They stay sealed, and hidden in output, until you forget them.</p>
      <ul className="list">
        {answer.earlier.map((earlier) => (
          <EarlierValue key={`${earlier.id} ${earlier.replacedAt}`} applicationId={applicationId} earlier={earlier} />
        ))}
      </ul>
    </section>
  );
}

function EarlierValue({ applicationId, earlier }: { applicationId: string; earlier: EarlierSecret }): ReactNode {
  const { name, storedAt, replacedAt } = earlier;
  const which = { applicationId, earlierId: String(earlier.id) };
  const reveal = useReveal(`the earlier ${name}`, async () => (await call(secretRoutes.revealEarlier, which)).value);
  const { problem, run } = useAction();

  return (
    <li className="stack">
      <div className="row wraps">
        <code className="secret-name clip">{name}</code>
        <span className="soft small grow">
          From <Moment at={storedAt} /> to <Moment at={replacedAt} />
        </span>
        <button
          type="button"
          className="button quiet small"
          aria-label={`Bring back the earlier ${name}`}
          onClick={() => run(() => call(secretRoutes.bringBack, which))}
        >
          Bring back
        </button>
        <ConfirmButton
          label="Forget"
          submit="Forget value"
          className="button quiet small"
          aria-label={`Forget the earlier ${name}`}
          title={`Forget this value of ${name}?`}
          onConfirm={() => call(secretRoutes.forgetEarlier, which)}
        >
          <p>It cannot be brought back, and once Hallvi restarts it is no longer hidden in output.</p>
        </ConfirmButton>
        {reveal.button}
      </div>
      {reveal.value}
      <Problem text={problem} />
    </li>
  );
}
