import { z } from 'zod';
import type { Cost } from '../../contract/connections.ts';
import { type CallContext, gatedCommand } from '../../operator/command.ts';
import { ask, intent } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { type ConnectionMark, markConnection } from '../../providers/connections.ts';
import { awaitActions } from '../../providers/hetzner/actions.ts';
import { callHetzner, getAllPages } from '../../providers/hetzner/client.ts';
import { buy, refuseIfPriceRose } from '../../providers/hetzner/purchase.ts';
import { plainPath, type RawRequest } from '../../providers/hetzner/raw-request.ts';
import { costOf, endedResource } from '../../providers/hetzner/request-cost.ts';
import { oldRecords, risksOf } from '../../providers/hetzner/risks.ts';
import { deleteCosts } from '../../store/costs.ts';
import { apiFor, costRisk, tokenName } from '../connections/provider-call.ts';

interface Plan {
  connection: ConnectionMark;
  request: RawRequest;
  cost?: Cost;
}

export const hetznerRequest = gatedCommand({
  name: 'hetzner_request',
  description:
    "Make any call to the Hetzner Cloud API in the owner's project. Hallvi adds the token, joins the pages of a list unless you ask for one, and waits for the actions that a change starts. To rent this application's server use rent_server, and for its DNS records set_dns_record.",
  rules: asksWithCause,
  callOnlyReads: ({ method }) => typeof method === 'string' && method.trim().toUpperCase() === 'GET',
  input: z.object({
    intent,
    // The model's call is first checked against the outer schema alone, so that one must allow any case.
    method: z
      .string()
      .trim()
      .toUpperCase()
      .pipe(z.enum(['GET', 'POST', 'PUT', 'DELETE']))
      .describe('GET, POST, PUT or DELETE.'),
    path: z.string().max(2_000).describe('Such as /servers?name=web.'),
    body: z.record(z.string(), z.unknown()).nullish(),
    ask,
  }),

  async prepare({ intent, method, path, body, ask }, context) {
    const connection = markConnection(context.store, 'hetzner');
    const api = apiFor(context, connection);
    const request: RawRequest = { method, ...plainPath(path), ...(body && method !== 'GET' && { body }) };
    const [cost, old] = await Promise.all([costOf(api, request), oldRecords(api, request)]);
    const line = `${method} ${request.path}${request.query}`;
    const plan: Plan = { connection, request, cost };
    const preview = {
      intent,
      target: `Hetzner Cloud: ${line}`,
      command: request.body ? `${line}\n${JSON.stringify(request.body, null, 2)}` : line,
      details: old === undefined ? [] : [{ label: 'Its records now', value: old }],
      secrets: [tokenName(connection)],
      risks: [...risksOf(request), ...(cost ? [costRisk(cost)] : [])],
    };
    return { plan, preview, cost, ask };
  },

  async run(plan, context) {
    const api = apiFor(context, plan.connection);
    if (plan.cost?.price) refuseIfPriceRose(plan.cost, (await costOf(api, plan.request))?.price);
    const answer = await sendRequest(plan, context);
    context.onOutput(() => ({ text: answer === null ? '' : JSON.stringify(answer, hidePasswords), cut: false }));
    const actions = plan.request.method === 'GET' ? 0 : await awaitActions(api, answer);
    const ended = endedResource(plan.request);
    if (ended) deleteCosts(context.store, ended);
    const since = actions > 0 ? ' Every action that it started has since succeeded.' : '';
    return { status: 'succeeded', summary: `Hetzner accepted the request.${since}` };
  },
});

function sendRequest(
  { connection, request: { method, path, query, body }, cost }: Plan,
  context: CallContext,
): Promise<unknown> {
  const api = apiFor(context, connection);
  if (method === 'GET' && !new URLSearchParams(query).has('page')) return getAllPages(api, path + query);
  const order = () => callHetzner(api, method, path + query, body);
  if (!cost) return order();
  const { store, vault, application, executionId } = context;
  return buy({ store, applicationId: application.id, cost: vault.redactJson(cost), key: executionId }, order);
}

/** A new or rescued server's root password, the way in to a console, and a secondary zone's transfer key. */
function hidePasswords(name: string, value: unknown): unknown {
  return /password$|^wss_url$|^tsig_key$/.test(name) && typeof value === 'string' ? '[redacted]' : value;
}
