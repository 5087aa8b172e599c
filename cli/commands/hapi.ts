import { join } from 'node:path';
import { Failure } from '../client/failure.ts';
import type { Command } from '../command.ts';
import { withStoreRuntime } from '../runtime.ts';

/** Beside dist/, or in the desktop app beside its archive. */
const examples = join(import.meta.dirname.replace('/app.asar/', '/'), '..', 'config');

export const command: Command = {
  help: `Usage: hallvi hapi

Gives an MCP host the coding agents on your machines, through your HAPI Hub, on stdin and stdout.
It needs no running Hallvi, and is set up by its environment:

  HAPI_API_URL                The Hub. Default: http://127.0.0.1:3006
  HAPI_ACCESS_TOKEN_FILE      A file, with mode 600, that holds the Hub's CLI_API_TOKEN
  HAPI_OPERATOR_POLICY_FILE   A JSON file. Without one, the tools only read. This allows everything:
                              {"mode": "owner", "private_connection_acknowledged": true, "terminal": true}
                              owner.example.json and observer.example.json are in ${examples}
  HAPI_COPILOT_STATE_DIR      Where requests, plans and quota are kept. Default: ~/.local/state/hapi-copilot`,
  options: {},
  run({ words }) {
    if (words.length > 0) throw new Failure('usage', `"${words[0]}" is not understood here. Run hallvi hapi --help.`);
    return withStoreRuntime(async () => (await import('../hapi/serve.ts')).serve());
  },
};
