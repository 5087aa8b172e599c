/** Registering Hallvi's MCP servers with coding agents. It needs no running controller. */
export { accountOf } from './account.ts';
export { mcpHosts } from './mcp-hosts.ts';
export { adapterServer } from './mcp-servers.ts';
export { register, registrationOf, testRegistration, unregister } from './registration.ts';
