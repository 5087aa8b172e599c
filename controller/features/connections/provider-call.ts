import { type Cost, money, providers } from '../../contract/connections.ts';
import type { Risk } from '../../contract/owner.ts';
import type { CommandContext } from '../../operator/command.ts';
import type { Api } from '../../providers/api.ts';
import { type ConnectionMark, openConnection } from '../../providers/connections.ts';

export function apiFor(context: CommandContext, connection: ConnectionMark): Api {
  return openConnection(context, connection, AbortSignal.any([context.stop, context.quit]));
}

/** How a connection's token is named among the secrets that a call uses. */
export const tokenName = ({ provider }: ConnectionMark): string => `${providers[provider].title} token`;

export function costRisk({ price }: Cost): Risk {
  const text = price
    ? `Costs ${money(price)} a month with tax, until it is deleted.`
    : 'May cost money. Its price is unknown.';
  return { kind: 'costs-money', text };
}
