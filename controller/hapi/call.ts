/** The path of every call: size, schema, policy, deduplication, the tool itself, redaction. */
import { hapiLimits } from '../contract/hapi-limits.ts';
import { checkInput } from '../contract/invalid-input.ts';
import { messageOf } from '../contract/refusal.ts';
import type { Policy } from './config/policy.ts';
import { failureView, HapiFailure } from './failure.ts';
import {
  claimOperation,
  finalizeOperation,
  findOperation,
  fingerprintOf,
  type Operation,
} from './ledger/operations.ts';
import { jsonBytes, shortened } from './sizes.ts';
import { tools } from './tools/index.ts';
import { operationView } from './tools/operations.ts';
import type { Context, Tool } from './tools/tool.ts';

type Fields = Record<string, unknown>;

export interface Answer {
  isError: boolean;
  text: string;
  /** The older tools give none unless they fail. */
  value?: Fields;
}

const stillPrepared =
  'The first call is still under way, or its server ended during it. It is not known to have worked.';

/** Never fails. */
export async function callTool(context: Context, name: string, given: Fields = {}): Promise<Answer> {
  const tool = tools.find((each) => each.name === name);
  let value: Fields;
  try {
    if (!tool) throw new HapiFailure('UNKNOWN_TOOL', `There is no tool named ${name.slice(0, 100)}.`);
    const input = parseInput(tool, given);
    checkPolicy(context.policy, tool, input);
    const isRecorded = tool.access !== 'read' && !tool.older;
    value = { ...(await (isRecorded ? runOnce(context, tool, given, input) : tool.run(input as never, context, ''))) };
  } catch (thrown) {
    const error = context.redaction.json(failureView(thrown));
    const text = tool?.older ? `Error: ${error.message} (${error.code})` : JSON.stringify({ error });
    return { isError: true, text, value: { error } };
  }

  value = context.redaction.json(value);
  if (tool.older) return { isError: false, text: JSON.stringify(shortened(value, hapiLimits.olderResultBytes)) };
  if (jsonBytes(value) > hapiLimits.resultBytes) value = tooLarge(value);
  return { isError: isFailure(value), text: JSON.stringify(value), value };
}

function parseInput({ input, older }: Tool, given: Fields): Fields {
  const largest = older ? hapiLimits.olderArgumentBytes : hapiLimits.argumentBytes;
  if (jsonBytes(given) > largest)
    throw new HapiFailure('ARGUMENTS_TOO_LARGE', `The arguments are over ${largest.toLocaleString('en')} bytes.`);
  const checked = checkInput(input, given, 'The call');
  if (!checked.problems) return checked.data;
  throw new HapiFailure('INVALID_ARGUMENT', checked.problems.slice(0, 10).join(' '));
}

function checkPolicy({ mode, terminal }: Policy, { name, access }: Tool, input: Fields): void {
  if (access === 'read') return;
  const where = 'The owner sets that in the file that HAPI_OPERATOR_POLICY_FILE names.';
  if (mode !== 'owner') throw new HapiFailure('OWNER_MODE_REQUIRED', `${name} needs "mode": "owner". ${where}`);
  if (access === 'terminal' && !terminal)
    throw new HapiFailure('TERMINAL_DISABLED', `${name} needs "terminal": true. ${where}`);
  if (access === 'sensitive' && !input.confirm_sensitive)
    throw new HapiFailure(
      'CONFIRMATION_REQUIRED',
      `${name} cannot be undone. Ask the user, then set confirm_sensitive.`,
    );
}

/** The request id is taken on disk before anything is done, so no crash or retry can make a change twice. */
async function runOnce(context: Context, tool: Tool, given: Fields, { request_id, ...input }: Fields): Promise<Fields> {
  const { ledger, policy, redaction, jobs } = context;
  const call = {
    requestId: request_id as string,
    action: tool.name,
    fingerprint: fingerprintOf(tool.name, given),
    args: redaction.json(given),
  };
  const { operation, duplicate } = claimOperation(ledger, call, policy.max_operations);
  if (duplicate) {
    const note = operation.state === 'prepared' ? stillPrepared : undefined;
    return { operation: operationView(jobs, operation), duplicate, replayed: false, ...(note && { note }) };
  }

  const id = operation.operation_id;
  let [state, result]: [Operation['state'], object] = ['succeeded', {}];
  try {
    result = await tool.run(input as never, context, id);
  } catch (thrown) {
    // A fault of our own may have come after the Hub was told.
    const isCertain = thrown instanceof HapiFailure && !thrown.uncertain;
    [state, result] = [isCertain ? 'failed' : 'unknown', { error: failureView(thrown) }];
  }
  try {
    finalizeOperation(ledger, id, state, redaction.json(result));
  } catch (error) {
    const message = `Operation ${id} ended as ${state}, but that could not be recorded (${messageOf(error)}). Do not send it again under a new id.`;
    throw new HapiFailure('INVALID_STATE', message, { uncertain: true });
  }
  return { operation: operationView(jobs, findOperation(ledger, id)), duplicate };
}

function tooLarge(value: Fields): Fields {
  const { operation_id } = (value.operation ?? value) as Fields;
  const advice = operation_id ? 'The operation is recorded: do not send it again.' : 'Ask for less at a time.';
  const error = { code: 'OUTPUT_TOO_LARGE', message: `The result is over 64,000 bytes. ${advice}` };
  return operation_id ? { error, operation_id } : { error };
}

function isFailure(value: Fields): boolean {
  const record = (value.operation ?? value) as Fields;
  const { kind, terminal_id, status, exit_code } = (record.result ?? record) as Fields;
  // A quota observation may say `unknown` without anything having gone wrong.
  const ranBadly = (kind === 'command' || terminal_id) && (exit_code || status === 'unknown' || status === 'timed_out');
  const wasRefused = typeof value.error === 'object' && value.error !== null;
  return wasRefused || record.state === 'failed' || record.state === 'unknown' || Boolean(ranBadly);
}
