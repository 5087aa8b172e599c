/** A verb's typed input, from the words and options of a command line. The controller checks its bounds. */

import { resolve } from 'node:path';
import type { ParseArgsOptionsConfig } from 'node:util';
import { parseObject } from '../controller/contract/json.ts';
import type { VerbDescription, VerbInput } from '../controller/contract/verbs.ts';
import { commandLine } from '../controller/service/entry.ts';
import { Failure } from './client/failure.ts';
import type { Invocation } from './command.ts';

export const flagOf = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export function optionsOf({ inputs }: VerbDescription): ParseArgsOptionsConfig {
  return Object.fromEntries(
    inputs.map(({ name, schema }) => [
      flagOf(name),
      { type: schema.type === 'boolean' ? 'boolean' : 'string', multiple: schema.type === 'array' },
    ]),
  );
}

export function usageOf({ name, inputs, positional }: VerbDescription): string {
  const words = positional.map((field) => {
    const input = inputs.find((each) => each.name === field);
    const word = input?.schema.type === 'boolean' ? 'on|off' : (input?.schema.enum?.join('|') ?? flagOf(field));
    return `${field === 'command' ? '-- ' : ''}${input?.required ? `<${word}>` : `[${word}]`}`;
  });
  return ['hallvi app', name, '<application>', ...words].join(' ');
}

export function inputFrom(
  verb: VerbDescription,
  given: string[],
  { option, list, flag }: Pick<Invocation, 'option' | 'list' | 'flag'>,
): Record<string, unknown> {
  const { positional } = verb;
  const last = positional.length - 1;
  // One word is a shell's line as it stands. Several are a program and its arguments.
  const words =
    positional[last] === 'command' && given.length > positional.length
      ? [...given.slice(0, last), commandLine(given.slice(last))]
      : given;
  const usage = (problem: string) => new Failure('usage', `${problem} Usage: ${usageOf(verb)}`);
  if (words.length > positional.length) throw usage(`"${words[positional.length]}" is one word too many.`);

  const entries = verb.inputs.flatMap((input) => {
    const name = flagOf(input.name);
    if (input.schema.type === 'array') return list(name) ? [[input.name, list(name)]] : [];
    const word = words[positional.indexOf(input.name)];
    const flagged = input.schema.type === 'boolean' ? (flag(name) ? 'on' : undefined) : option(name);
    if (word !== undefined && flagged !== undefined) throw usage(`The ${name} is given twice.`);
    const text = word ?? flagged;
    if (text === undefined && input.required) throw usage(`The ${name} is missing.`);
    return text === undefined ? [] : [[input.name, valueFrom(input, text)]];
  });
  return Object.fromEntries(entries);
}

function valueFrom({ name, schema: { type } }: VerbInput, text: string): unknown {
  const refuse = (wanted: string): never => {
    throw new Failure('usage', `The ${flagOf(name)} must be ${wanted}, not "${text.slice(0, 80)}".`);
  };
  if (name === 'checkout') return resolve(text);
  if (type === 'integer' || type === 'number') return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : refuse('a number');
  if (type === 'boolean') return text === 'on' || (text === 'off' ? false : refuse('on or off'));
  if (type === 'object') return parseObject(text) ?? refuse('a JSON object');
  return text;
}
