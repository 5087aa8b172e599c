/** The tables of docs/reference.md, each made from the declarations that the product itself reads. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { z } from 'zod';
import { createServer } from '../../cli/mcp/server.ts';
import { flagOf, usageOf } from '../../cli/verb-input.ts';
import { backupSettings } from '../../controller/contract/backups.ts';
import { recipeInput } from '../../controller/contract/recipe.ts';
import { commands } from '../../controller/features/index.ts';
import { directCommands, findSlashCommand } from '../../controller/operator/slash.ts';
import { projectRoot } from '../support/scratch.ts';
import verbs from '../support/verbs.ts';

export const tables = {
  'slash-commands': slashCommands,
  cli: cliCommands,
  verbs: verbCommands,
  mcp: mcpTools,
  recipe: recipeFields,
  'backup-plan': backupFields,
};

const code = (text) => `\`${text}\``;
const codes = (names) => names.map(code).join(', ');
const jsonSchema = (schema) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
const firstSentence = (text) => text.split(/(?<=\.) /)[0];

function table(heading, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`.replaceAll('  ', ' ');
  return [heading, heading.map(() => '---'), ...rows].map(line).join('\n');
}

/** An optional one ends in a question mark. */
function fieldsOf({ properties = {}, required = [] }, leftOut = []) {
  return Object.keys(properties)
    .filter((name) => !leftOut.includes(name))
    .map((name) => (required.includes(name) ? name : `${name}?`));
}

/** The one in its usage, which several commands may share. */
function exampleOf(name, { words, usage = '', parse }) {
  const example = /as in: (\/.+?)(?=\. |\.?$)/.exec(usage)?.[1];
  if (example && findSlashCommand(commands, example)?.command.name === name) return example;
  return parse ? `${words} …` : words;
}

function slashCommands() {
  const asks = { asks: 'Yes', 'asks-with-cause': 'If risky', runs: 'No' };
  const rows = directCommands(commands)
    .toSorted((a, b) => a.slash.words.localeCompare(b.slash.words, 'en'))
    .map(({ name, slash, rules, input, result }) => {
      // Only Pi gives a reason to ask.
      const takes = input === backupSettings ? ['PLAN'] : fieldsOf(jsonSchema(input), ['ask']);
      const gives = result ? ` gives ${code(`{${fieldsOf(jsonSchema(result)).join(', ')}}`)}` : '';
      const typed = code(`${name}(${takes.join(', ')})`) + gives;
      return [code(exampleOf(name, slash)), slash.help, asks[(slash.rules ?? rules)['pi-decides']], typed];
    });
  return table(['Request', 'Does', 'Asks', 'Typed form'], rows);
}

async function cliCommands() {
  const help = execFileSync(process.execPath, [join(projectRoot, 'cli/main.ts'), '--help'], { encoding: 'utf8' });
  const rows = [...help.matchAll(/^ {2}(\w+) +(.+)$/gm)].map(async ([, name, summary]) => {
    const { command } = await import(`../../cli/commands/${name}.ts`);
    return [code(name), summary, codes(Object.keys(command.options).map((option) => `--${option}`))];
  });
  return table(['`hallvi`', 'Does', 'Options'], await Promise.all(rows));
}

function verbCommands() {
  const rows = verbs.map((verb) => {
    const flags = verb.inputs.filter(({ name }) => !verb.positional.includes(name));
    const usage = usageOf(verb).replace('hallvi app ', '').replace('<application>', 'APP');
    const { slash } = commands.find(({ name }) => name === verb.command);
    return [
      code([usage, ...flags.map(({ name }) => `[--${flagOf(name)}]`)].join(' ')),
      code(verb.tool),
      code(slash.words),
    ];
  });
  return table(['`hallvi app`', 'MCP tool', 'Sends'], rows);
}

async function mcpTools() {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'reference', version: '1' });
  await createServer({ panel: { current: () => ({}) } }).connect(far);
  await client.connect(near);
  const { tools } = await client.listTools().finally(() => client.close());
  const rows = tools
    .filter(({ name }) => !verbs.some(({ tool }) => tool === name))
    .map(({ name, description, inputSchema }) => [
      code(`${name}(${fieldsOf(inputSchema).join(', ')})`),
      firstSentence(description),
    ]);
  return table(['Tool', 'Does'], rows);
}

function typeOf({ type, items, anyOf, ...schema }) {
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  if (type === 'array') return `list of ${typeOf(items)}`;
  return type === 'object' ? code(`{${fieldsOf(schema).join(', ')}}`) : type;
}

function recipeFields() {
  const rowsOf = ({ properties = {} }, prefix) =>
    Object.entries(properties).flatMap(([name, field]) =>
      field.description
        ? [
            [code(prefix + name), typeOf(field), field.description],
            ...rowsOf(field.items ?? field, `${name}${field.items ? '[]' : ''}.`),
          ]
        : [],
    );
  return table(['Field', 'Type', 'Meaning'], rowsOf(jsonSchema(recipeInput), ''));
}

function backupFields() {
  const rows = Object.entries(jsonSchema(backupSettings).properties).map(([name, field]) => [
    code(name),
    field.default === undefined || Array.isArray(field.default) ? '' : code(field.default),
    field.description ?? `From ${field.minimum} to ${field.maximum}.`,
  ]);
  return table(['Setting', 'Default', 'Meaning'], rows);
}
