/** The nine halo_* tools. */
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import {
  eventKinds,
  extraFields,
  fieldChoices,
  type KindFields,
  type LedgerEvent,
} from '../../controller/contract/ledger.ts';
import { Refusal } from '../../controller/contract/refusal.ts';
import { version } from '../../controller/contract/version.ts';
import { appendEvent, lastEvents } from '../../controller/ledger/entry.ts';
import { readsOnly } from '../mcp/tool.ts';
import { kindGuide, toolGuide } from './guide.ts';
import { reportText, type Served } from './served.ts';

const label = (description: string) => z.string().trim().default('').describe(description);
const agentField = label('Your name in the ledger. Default: the name of this MCP client.');

const loggingFields = {
  summary: z.string().describe('What happened, in a sentence or two, with no secrets.'),
  uses: z.array(z.string()).default([]).describe('Ids of your earlier events that this one rested on, such as e4.'),
  session: label('One label for this conversation or wake-up.'),
  agent: agentField,
};
const kindFields = {
  observe: {},
  remember: {},
  recall: {},
  act: { trigger: z.enum(fieldChoices.trigger), form: z.enum(fieldChoices.form).default('communication') },
  outcome: { about: z.string().trim().describe('The id of the act whose outcome this is.') },
  revise: {
    target: z.string().trim().describe('What was changed.'),
    made_by: z.enum(fieldChoices.made_by),
    governance: z.enum(fieldChoices.governance),
  },
};
const traceFields = { session: label('Only this session. Default: all of them.'), agent: agentField };
const appends = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };

export function createServer({ ledger, agent: fixedAgent }: Served): McpServer {
  const server = new McpServer(
    { name: 'HALO', title: 'HALO: Harness for Always-On Loop Oversight', version },
    { instructions: toolGuide },
  );
  const client = () => server.server.getClientVersion()?.name ?? '';
  const agentOf = (given: string) => given || fixedAgent || client().trim() || 'agent';

  for (const kind of eventKinds) {
    const description = `Log an event, and get its id. ${kindGuide[kind]}`;
    const inputSchema: typeof loggingFields = { ...loggingFields, ...kindFields[kind] };
    server.registerTool(`halo_${kind}`, { description, inputSchema, annotations: appends }, (input, { sessionId }) => {
      const session = input.session || (sessionId ? `mcp-${sessionId.slice(0, 8)}` : '');
      const agent = fixedAgent ?? agentOf(input.agent);
      try {
        // The schema of this kind has put its fields in `input`.
        return json(appendEvent(ledger, { ...input, ...({ kind } as KindFields), agent, session, client: client() }));
      } catch (error) {
        if (error instanceof Refusal) return json({ error: error.message });
        throw error;
      }
    });
  }

  server.registerTool(
    'halo_trace',
    {
      description: 'List your latest events with their ids, oldest first.',
      inputSchema: { limit: z.int().min(1).max(200).default(20), ...traceFields },
      annotations: readsOnly,
    },
    ({ limit, session, agent: given }) => {
      const agent = agentOf(given);
      return text(
        lastEvents(ledger, { agent, session }, limit).map(traceLine).join('\n') || `No events logged for ${agent} yet.`,
      );
    },
  );
  server.registerTool(
    'halo_report',
    {
      description: 'Report which channels, steps and level your trace shows.',
      inputSchema: traceFields,
      annotations: readsOnly,
    },
    async ({ session, agent }, { signal }) =>
      text(await reportText(ledger, { agent: agentOf(agent), session }, signal)),
  );
  server.registerTool('halo_guide', { description: 'Read when and how to log events.', annotations: readsOnly }, () =>
    text(toolGuide),
  );
  return server;
}

function traceLine(event: LedgerEvent): string {
  const { id, session, kind, summary, uses } = event;
  const extras = extraFields.filter((field) => field in event).map((field) => `${field}=${event[field]}`);
  return [
    `${id} [${session || '-'}] ${kind}: ${summary}`,
    uses.length > 0 ? ` (uses ${uses.join(', ')})` : '',
    extras.length > 0 ? ` {${extras.join(', ')}}` : '',
  ]
    .join('')
    .replace(/[\r\n]+/g, ' ');
}

const text = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });

function json(result: Record<string, unknown>): CallToolResult {
  return { ...text(JSON.stringify(result)), structuredContent: result };
}
