import type { ReactNode } from 'react';
import { type Cost, money } from '../../controller/contract/connections.ts';
import { StopCounting } from '../accounts/Costs.tsx';

export const priced = ({ description, price }: Cost): string =>
  `Hetzner ${description}, ${price ? `${money(price)} a month` : 'price unknown'}`;

export function LeftCosts({ costs }: { costs: Cost[] }): ReactNode {
  if (costs.length === 0) return null;
  return (
    <section className="stack" aria-label="Rented by removed applications">
      <h2>Rented by removed applications</h2>
      <p className="soft">Delete each in Hetzner’s console, then stop counting it.</p>
      <ul className="list">
        {costs.map((cost) => (
          <li key={cost.resource} className="row">
            <span className="grow">{priced(cost)}</span>
            <StopCounting {...cost} />
          </li>
        ))}
      </ul>
    </section>
  );
}
