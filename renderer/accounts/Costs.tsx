import { type ReactNode, useState } from 'react';
import { money, unconfirmed } from '../../controller/contract/connections.ts';
import { hetznerRoutes } from '../../controller/contract/routes/hetzner.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';

export function StopCounting({ resource, description }: { resource: string; description: string }): ReactNode {
  return (
    <ConfirmButton
      label="Stop counting"
      className="button quiet small"
      title={`Stop counting ${description}?`}
      onConfirm={() => call(hetznerRoutes.forgetCost, { resource })}
    >
      <p>
        This is for something that you deleted at Hetzner. It deletes nothing there: if it still exists, you go on
        paying for it, and Hallvi no longer shows it.
      </p>
    </ConfirmButton>
  );
}

/** What an application's calls have rented, and how much more they may without asking. */
export function Costs({ applicationId }: { applicationId: string }): ReactNode {
  const { answer, problem } = useRead(hetznerRoutes.spending, { applicationId });
  const [typed, setTyped] = useState<string | null>(null);
  if (!answer) return <Problem text={problem} />;

  const currency = answer.costs.find(({ price }) => price)?.price?.currency ?? 'your Hetzner account’s currency';
  return (
    <section className="stack" aria-label="Monthly costs">
      <h2>Monthly costs</h2>
      <ul className="list">
        {answer.costs.length === 0 && <li className="soft">Hallvi has rented nothing for this application.</li>}
        {answer.costs.map(({ resource, description, price }) => (
          <li key={resource} className="row">
            <span className="grow clip">
              Hetzner {description}
              {resource.startsWith(unconfirmed) && ' (not confirmed)'}
            </span>
            <span>{price ? money(price) : 'Price unknown'}</span>
            <StopCounting resource={resource} description={description} />
          </li>
        ))}
      </ul>
      <Form
        submit="Save allowance"
        onSubmit={() =>
          call(hetznerRoutes.setAllowance, { applicationId, body: { allowance: Number(typed ?? answer.allowance) } })
        }
      >
        <Field
          label={`Allowance a month, in ${currency}`}
          hint={`In Hallvi decides, a call waits for you when it would take these costs past ${answer.allowance.toFixed(2)}.`}
          type="number"
          min={0}
          step={0.01}
          required
          value={typed ?? String(answer.allowance)}
          onChange={setTyped}
        />
      </Form>
    </section>
  );
}
