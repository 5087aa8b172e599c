import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Launch } from '../../contract/launch.ts';
import type { ToolError } from '../../contract/mcp.ts';
import { programSaid } from '../../contract/program-text.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { tail } from '../../contract/text.ts';
import { version } from '../../contract/version.ts';
import type { Entry } from './settings-format.ts';

const timeout = 20_000;
const complaintCharacters = 500;

/** Starts an MCP server as a host does, with little of our environment, and calls one tool. */
export async function callOnce(launch: Launch, tool: string, cwd: string): Promise<Entry> {
  const transport = new StdioClientTransport({ ...launch, cwd, stderr: 'pipe' });
  const client = new Client({ name: 'hallvi-test', version });
  let complaint = '';
  transport.stderr?.on('data', (chunk) => {
    complaint = tail(complaint + chunk, complaintCharacters);
  });

  let result: CallToolResult;
  try {
    await client.connect(transport, { timeout });
    result = (await client.callTool({ name: tool }, undefined, { timeout })) as CallToolResult;
  } catch (error) {
    const silent = `${launch.command} did not answer as an MCP server.`;
    if ((error as NodeJS.ErrnoException).code === 'ENOENT')
      throw new Refusal(409, `${silent} There is no such program, so replace the entry.`);
    const said = complaint.trim() || messageOf(error);
    throw new Refusal(409, `${silent} Check the entry, or replace it. ${programSaid('The server', said)}`);
  } finally {
    await client.close();
  }
  const answer = result.structuredContent ?? {};
  if (!result.isError) return answer;
  const cause = (answer.error as ToolError | undefined)?.message ?? 'It gave no reason.';
  throw new Refusal(409, `The server started, but ${tool} failed. ${cause}`);
}
