// `npm run plugin:build -- --controller URL [--out DIR]`: the MCP adapter as a folder that needs only Node.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build as rolldown } from 'rolldown';
import { chooseController } from '../cli/client/address.ts';
import { messageOf } from '../controller/contract/refusal.ts';
import { commandLine } from '../controller/hosts/quote.ts';
import manifest from '../package.json' with { type: 'json' };
import { pluginFolder, root } from './bundle.ts';
import { checks } from './checks.ts';
import { bundlePanel } from './panel.ts';
import { verbsModule } from './verbs.ts';

/** Here and not in skill.md, where the formatter would take it for Markdown. */
const skillHeading = `---
name: hallvi
description: Ask Hallvi to check, deploy or fix one of the owner's self-hosted applications, and report the result with its evidence.
---`;

async function buildPlugin(): Promise<void> {
  const { values } = parseArgs({ options: { controller: { type: 'string' }, out: { type: 'string' } } });
  const controller = chooseController(values.controller);
  const folder = resolve(values.out ?? pluginFolder);
  const server = join(folder, 'server.mjs');
  // The Node that runs npm outlives this checkout's node_modules, where the one that runs this script is.
  const command = process.env.npm_node_execpath ?? process.execPath;
  const args = [server, '--controller', controller];
  const { name, version, description } = manifest;

  write(join(folder, '.mcp.json'), { mcpServers: { hallvi: { command, args } } });
  write(join(folder, '.codex-plugin', 'plugin.json'), {
    name,
    version,
    description,
    skills: './skills/',
    mcpServers: './.mcp.json',
  });
  const skill = readFileSync(join(root, 'cli', 'mcp', 'skill.md'), 'utf8');
  write(join(folder, 'skills', 'hallvi', 'SKILL.md'), `${skillHeading}\n\n${skill}`);
  await Promise.all([
    bundlePanel(folder),
    rolldown({
      cwd: root,
      input: 'cli/mcp/plugin.ts',
      platform: 'node',
      plugins: [verbsModule],
      checks,
      output: { file: server, format: 'esm', codeSplitting: false },
    }),
  ]);

  const line = commandLine([command, ...args]);
  console.log(`Built ${folder}. Keep it for as long as it is registered:

  codex mcp add hallvi -- ${line}
  claude mcp add --scope user hallvi -- ${line}`);
}

function write(file: string, content: string | object): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
}

await buildPlugin().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
