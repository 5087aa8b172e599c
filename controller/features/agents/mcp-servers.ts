import type { Launch } from '../../contract/launch.ts';

/** One of Hallvi's MCP servers. */
export interface McpServer {
  name: string;
  launch: Launch;
  /** A tool that takes no input and changes nothing, called to test an entry. */
  testTool: string;
}

/** `hallvi mcp`, for one controller. */
export function adapterServer(cli: Launch, controller: string, name = 'hallvi'): McpServer {
  return { name, launch: { ...cli, args: [...cli.args, 'mcp', '--controller', controller] }, testTool: 'hallvi_apps' };
}

/** `hallvi hapi`. The variables say which Hub it is for, and where its token and policy are. */
export function hapiServer(cli: Launch, variables: Record<string, string>): McpServer {
  const launch = { ...cli, args: [...cli.args, 'hapi'], env: { ...cli.env, ...variables } };
  return { name: 'hallvi-hapi', launch, testTool: 'list_machines' };
}

/** `hallvi ledger serve`, on its default file. */
export function ledgerServer(cli: Launch): McpServer {
  return { name: 'hallvi-ledger', launch: { ...cli, args: [...cli.args, 'ledger', 'serve'] }, testTool: 'halo_guide' };
}
