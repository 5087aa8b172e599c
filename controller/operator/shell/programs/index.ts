/** Finds the rule for a program. To teach Hallvi another, add a line to the file for its kind. */
import { basename } from 'node:path/posix';
import { type Effect, type Invocation, type Programs, type Rule, wordSet } from '../invocation.ts';
import { resolve } from '../paths.ts';
import { splitAtSpaces } from '../words.ts';
import { codeEffect, interpreters } from './code.ts';
import { databases } from './databases.ts';
import { docker } from './docker.ts';
import { files } from './files.ts';
import { git } from './git.ts';
import { httpClients } from './http.ts';
import { readers } from './readers.ts';
import { sqlEffect } from './sql.ts';
import { storage } from './storage.ts';
import { system } from './system.ts';
import { taskEffect } from './tasks.ts';
import { wrappers } from './wrappers.ts';

const byName = (...tables: Programs[]): Map<string, Rule> =>
  new Map(
    tables.flatMap(Object.entries<Rule>).flatMap(([list, rule]) => [...wordSet(list)].map((name) => [name, rule])),
  );

const mayDestroy = byName(wrappers, files, docker, databases, interpreters, git, storage, system);
const rules = new Map([...byName(readers, httpClients), ...mayDestroy]);

/** Programs' names that are more often another program's subcommand. */
const ordinaryWords = wordSet('install run . source command time env watch service compose su exec');
/** What these install may be named like a program. */
const packageManagers = wordSet('npm pnpm yarn pip pip3 gem');
const systemFolder = /^(?:(?:\/usr(?:\/local)?)?\/s?bin\/|\/usr\/lib\/postgresql\/\d+\/bin\/)?[^/]+$/;
const stackProgram = /(?:^|\/)\.hallvi\/apps\/[^/]+\/compose$/;

/** python3.12 is python, and mkfs.ext4 is mkfs. */
const familyOf = (name: string) => /^(?:(?:python|php|ruby|perl)(?=[\d.]+$)|mkfs(?=\.))/.exec(name)?.[0] ?? name;

export function effectsOfCall(call: Invocation): Effect[] {
  const { path, args, place } = call;
  // A program of the same name in another folder could be anything.
  const isUsual = call.name === 'compose' ? stackProgram.test(resolve(place, path)) : systemFolder.test(path);
  const rule = rules.get(familyOf(call.name));
  if (isUsual && args.length === 1 && /^--(?:version|help)$/.test(args[0]?.text ?? '')) return ['reads'];
  return [(rule ?? unknownProgram)(call), isUsual ? 'reads' : 'changes'].flat() as Effect[];
}

/** It may be a wrapper or a task runner, so its arguments are searched for a command, a script, SQL and code. */
function unknownProgram(call: Invocation): Effect[] {
  const { args } = call;
  if (packageManagers.has(call.name) && /^(?:install|add|i)$/.test(args[0]?.text ?? '')) return ['changes'];
  const start = args.findIndex(({ text }) => !ordinaryWords.has(text) && mayDestroy.has(familyOf(basename(text))));
  if (start >= 0) call.run(args.slice(start));
  const own = start < 0 ? args : args.slice(0, start);
  const passages = [...own, call.input()].filter(({ text }) => /[\s(]|^[A-Z]\w*\.[a-z]/.test(text));
  for (const passage of passages) if (/^\s*[\w:~/.$]/.test(passage.text)) call.script(passage);
  // A variable that the script does not set most often holds the Compose command.
  if (call.name.startsWith('$')) call.run([{ text: 'docker-compose', known: false }, ...args]);
  return [
    'changes',
    taskEffect(call.name, own.flatMap(splitAtSpaces)),
    ...passages.flatMap((passage) => [sqlEffect(passage), codeEffect(call, passage)]),
  ];
}
