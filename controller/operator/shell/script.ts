/** Walks a script's syntax tree, and puts every program that it could start to that program's rule. Nothing is run. */
import { basename } from 'node:path/posix';
import { type Assignment, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { assignmentEffect } from './assignments.ts';
import { type Effect, type Invocation, joined, literal, type Place, type Text, unknown } from './invocation.ts';
import { outputOf } from './output.ts';
import { resolve } from './paths.ts';
import { effectsOfCall } from './programs/index.ts';
import { fileWritten } from './programs/writes.ts';
import { type Expander, expand, expandToFields } from './words.ts';

interface Reading {
  effects: Set<Effect>;
  variables: Map<string, Text[]>;
  functions: Map<string, SyntaxNode>;
  place: Place;
  depth: number;
  /** How many of the script's own functions are being read. */
  calls: number;
  /** In characters. It starts at a multiple of the script's length, which is what keeps the time linear. */
  budget: number;
}

const budgetPerCharacter = 20;
const smallestBudget = 500_000;
const deepest = 200;
const deepestCall = 2;

class TooComplex extends Error {}

export function effectsOf(script: string): Set<Effect> {
  const reading: Reading = {
    effects: new Set(),
    variables: new Map(),
    functions: new Map(),
    place: { folder: '', dataMounts: [] },
    depth: 0,
    calls: 0,
    budget: smallestBudget + script.length * budgetPerCharacter,
  };
  try {
    readScript(reading, literal(script), literal(''));
  } catch (error) {
    // The parser can run out of stack too.
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    reading.effects.add('unreadable');
  }
  return reading.effects;
}

function readScript(reading: Reading, source: Text, input: Text): void {
  spend(reading, source.text.length);
  if (!source.known) reading.effects.add('changes');
  const script = parse(metered(reading, source.text));
  read(reading, script, input);
  // The parser may have given up on lines that a shell would run.
  const lines = script.errors?.length ? source.text.split('\n') : [];
  if (lines.length > 1) for (const line of lines) readScript(reading, literal(line), input);
}

/**
 * The parser passes over the rest of the text again for each substitution that is left open, up to 256 times, and has no
 * setting for that. So each character that it looks at comes out of the budget.
 */
function metered(reading: Reading, text: string): string {
  const charCodeAt = (at: number) => {
    spend(reading, 1);
    return text.charCodeAt(at);
  };
  return Object.assign(Object(text), { charCodeAt });
}

/** Gives what the node prints. Every branch counts, whether or not it would be taken. */
function read(reading: Reading, node: SyntaxNode, input: Text): Text {
  return deeper(reading, () => {
    switch (node.type) {
      case 'Command':
        return readCommand(reading, node, input);
      case 'Pipeline':
        return node.commands.reduce((piped, command) => read(reading, command, piped), input);
      case 'Redirected':
        return redirect(reading, node.redirects, input, (given) => read(reading, node.command, given));
      case 'Subshell':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return inPlace(reading, reading.place, () => readChildren(reading, node, input));
      case 'Function':
        read(reading, node.body, unknown());
        reading.functions.set(node.name.value, node.body);
        return literal('');
      case 'For':
      case 'Select': {
        const values = node.wordlist?.flatMap((word) => expandToFields(word, expanderOf(reading, input)));
        // The body is read once, with a variable that stands for all the values.
        assign(reading, node.name.value, [{ ...joined(values ?? [unknown()], ' '), known: false }]);
        return read(reading, node.body, input);
      }
      case 'Script':
        if (node.errors?.length) reading.effects.add('changes');
        if (node.errors?.some(({ message }) => /nest|depth/i.test(message))) throw new TooComplex();
        return readChildren(reading, node, input);
      default:
        return readChildren(reading, node, input);
    }
  });
}

function readChildren(reading: Reading, node: SyntaxNode, input: Text): Text {
  // The parser leaves out a substitution that is nested past its own limit.
  if ('script' in node && !node.script) throw new TooComplex();
  // It also passes over a substitution's text once for each that is around it.
  if ('script' in node) spend(reading, node.end - node.pos);
  const printed: Text[] = [];
  forEachChild(node, (child) => printed.push(read(reading, child, input)));
  const all = joined(printed);
  const branches = /^(?:If|Case|While|AndOr|ArithmeticFor)$/.test(node.type);
  return branches ? { ...all, known: false } : all;
}

function readCommand(reading: Reading, command: Command, input: Text): Text {
  const expander = expanderOf(reading, input);
  const words = [...command.prefix, command.name, ...command.args].flatMap((node) => {
    if (node?.type === 'Assignment') readAssignment(reading, node, expander);
    return node?.type === 'Word' ? expandToFields(node, expander) : [];
  });
  const run = (given: Text) => (words.length > 0 ? invoke(reading, words, given) : literal(''));
  // `exec >file` and `exec <file` redirect the rest of the script.
  const takesAll = words.length === 1 && words[0]?.text === 'exec';
  if (takesAll && command.redirects.some(({ operator }) => operator.startsWith('<'))) reading.effects.add('changes');
  return redirect(reading, command.redirects, input, takesAll ? () => unknown() : run);
}

function readAssignment(reading: Reading, { name, value, append, index }: Assignment, expander: Expander): void {
  if (index) expand(index, expander);
  const values =
    value.type === 'Word'
      ? [expand(value, expander)]
      : value.elements.flatMap((word) => expandToFields(word, expander));
  const before = (append && reading.variables.get(name)) || [];
  spend(reading, before.length);
  assign(reading, name, value.type === 'Word' ? [joined([...before, ...values])] : [...before, ...values]);
}

/** Which of two values a variable has depends on the way that the script takes, so the second is not known. */
function assign({ variables, effects }: Reading, name: string, values: Text[]): void {
  effects.add(assignmentEffect(name));
  variables.set(name, variables.has(name) ? values.map((value) => ({ ...value, known: false })) : values);
}

function redirect(reading: Reading, all: readonly Redirection[], piped: Text, run: (input: Text) => Text): Text {
  const expander = expanderOf(reading, piped);
  const writes: { path: string; append: boolean; isOutput: boolean }[] = [];
  let input = piped;
  for (const each of all) {
    const word = each.type === 'HereDoc' ? each.body : each.target;
    const target = word ? expand(word, expander) : unknown();
    const descriptor = each.descriptor?.type === 'FileDescriptor' ? each.descriptor.value : each.descriptor && -1;
    if (each.operator.startsWith('<') && each.operator !== '<>') {
      const file = target.text === '/dev/null' ? literal('') : unknown(`${target.text} ${target.origin ?? ''}`);
      const given = each.type === 'Redirect' ? file : target;
      input = descriptor ? { ...joined([input, given], '\n'), known: false } : given;
    } else if (each.operator !== '>&' || !/^(?:\d+-?|-)$/.test(target.text))
      writes.push({ path: target.text, append: /<>|>>/.test(each.operator), isOutput: (descriptor ?? 1) === 1 });
  }
  const printed = run(input);
  for (const { path, append, isOutput } of writes) {
    const content = isOutput ? printed : unknown();
    spend(reading, content.text.length + path.length);
    note(reading, fileWritten(invocationOf(reading, [literal('>')], input), path, content, append));
  }
  return writes.some(({ isOutput }) => isOutput) ? literal('') : printed;
}

function invoke(reading: Reading, words: Text[], input: Text): Text {
  for (const { text } of words) spend(reading, text.length + 1);
  const call = invocationOf(reading, words, input);
  const { name, path, args } = call;
  if (!words[0]?.known && !(name === 'compose' && /^\$HOME\/[\w./-]+$/.test(path))) reading.effects.add('changes');

  const body = reading.functions.get(path);
  if (body) return callFunction(reading, body, args, input);
  if (name === 'cd' || name === 'pushd')
    reading.place = { ...reading.place, folder: resolve(reading.place, args.at(-1)?.text ?? '~') };
  if (/^(?:read|mapfile|readarray|unset|getopts)$/.test(name))
    for (const { text } of args) if (/^\w+$/.test(text)) assign(reading, text, [{ ...input, known: false }]);
  if (name === 'shift' || (name === 'set' && args[0]?.text === '--'))
    reading.variables.set('@', name === 'set' ? args.slice(1) : [unknown()]);
  note(reading, effectsOfCall(call));
  return outputOf(call, input);
}

/** Every body is read where it is defined. Reading it again with its arguments stops a few calls down. */
function callFunction(reading: Reading, body: SyntaxNode, args: Text[], input: Text): Text {
  if (reading.calls === deepestCall) {
    reading.effects.add('changes');
    return unknown();
  }
  spend(reading, body.end - body.pos);
  reading.calls++;
  const printed = withParameters(reading, args, () => read(reading, body, input));
  reading.calls--;
  return printed;
}

function invocationOf(reading: Reading, [program, ...args]: Text[], input: Text): Invocation {
  const path = program?.text ?? '';
  const within = (place: Place, work: () => void) => deeper(reading, () => inPlace(reading, place, work));
  return {
    name: basename(path),
    path,
    args,
    place: reading.place,
    input() {
      spend(reading, input.text.length + (input.origin?.length ?? 0));
      return input;
    },
    run(words, place = reading.place) {
      if (words.length > 0) within(place, () => invoke(reading, words, input));
    },
    search: (words) => within(reading.place, () => invoke(reading, [literal('unknown'), ...words], unknown())),
    script(source, parameters) {
      spend(reading, source.origin?.length ?? 0);
      const stdin = source === input ? unknown() : input;
      within(reading.place, () => withParameters(reading, parameters, () => readScript(reading, source, stdin)));
    },
  };
}

function expanderOf(reading: Reading, input: Text): Expander {
  return {
    variables: reading.variables,
    read: (node) => read(reading, node, input),
    spend: (characters) => spend(reading, characters),
  };
}

function withParameters<Result>({ variables }: Reading, parameters: Text[] | undefined, work: () => Result): Result {
  const outer = variables.get('@') ?? [unknown()];
  variables.set('@', parameters ?? outer);
  const result = work();
  variables.set('@', outer);
  return result;
}

function inPlace<Result>(reading: Reading, place: Place, work: () => Result): Result {
  const outer = reading.place;
  reading.place = place;
  const result = work();
  reading.place = outer;
  return result;
}

function deeper<Result>(reading: Reading, work: () => Result): Result {
  spend(reading, 1);
  if (++reading.depth > deepest) throw new TooComplex();
  const result = work();
  reading.depth--;
  return result;
}

function spend(reading: Reading, characters: number): void {
  reading.budget -= characters;
  if (reading.budget < 0) throw new TooComplex();
}

function note({ effects }: Reading, found: Effect | Effect[]): void {
  for (const effect of [found].flat()) effects.add(effect);
}
