/** Programs that start another. Each only reads by itself, and what it starts is judged in turn. */

import { assignmentEffect } from '../assignments.ts';
import {
  type Effect,
  type Invocation,
  joined,
  literal,
  type Programs,
  type Rule,
  readsIf,
  type Text,
  unknown,
} from '../invocation.ts';
import { leadingOptionsOf, optionsOf } from '../options.ts';
import { resolve, writeTo } from '../paths.ts';
import { splitAtSpaces } from '../words.ts';

/** The command follows the wrapper's options, `skipped` operands of its own, and any NAME=VALUE. */
const wrapper =
  (valued = '', skipped = 0, effect: Effect = 'reads'): Rule =>
  (call) => [effect, ...runAfterAssignments(call, leadingOptionsOf(call.args, valued).operands.slice(skipped))];

function runAfterAssignments(call: Invocation, words: Text[], place = call.place): Effect[] {
  const found = words.findIndex(({ text }) => !/^(?:\w+=|-$)/.test(text));
  const start = found < 0 ? words.length : found;
  call.run(words.slice(start), place);
  return words.slice(0, start).map(({ text }) => assignmentEffect(text));
}

function scripts(call: Invocation, sources: Text[], parameters?: Text[]): Effect {
  for (const source of sources) {
    call.script(source, parameters);
    // As in `ls | sed 's/^/rm /' | sh`: the words that went into the script are all that can be read of it.
    const words = source.origin?.match(/[\w.:=-]+/g)?.map(literal);
    if (words) call.search(words);
  }
  return 'reads';
}

const shell: Rule = (call) => {
  const args = call.args.map((arg) => (/^\+[a-z]+$/i.test(arg.text) ? literal(arg.text.replace('+', '-')) : arg));
  const { has, operands } = leadingOptionsOf(args, '-o -O --rcfile --init-file');
  if (has('-c')) return scripts(call, operands.slice(0, 1), operands.slice(2));
  if (has('-n') && !call.args.some((arg, at) => arg !== args[at])) return 'reads';
  if (has('-s') || !operands[0] || /^(?:-|\/dev\/stdin)$/.test(operands[0].text))
    return scripts(call, [call.input()], operands);
  if (operands[0].origin) scripts(call, [unknown(operands[0].origin)]);
  call.run(operands);
  return readsIf(operands[0].text.endsWith('/compose'));
};

const switchUser: Rule = (call) => {
  const valued = '-c --command -s --shell -g --group -G -u --user';
  const leading = leadingOptionsOf(call.args, valued);
  if (leading.has('-u --user')) return wrapper(valued)(call);
  const commands = optionsOf(call.args, valued).values('-c --command');
  return scripts(call, commands.length > 0 ? commands : [call.input()]);
};

function find(call: Invocation): Effect[] {
  const { args, place } = call;
  const effects: Effect[] = ['reads'];
  const name = args[args.findIndex(({ text }) => /^-i?name$/.test(text)) + 1 || args.length]?.text ?? '$_';
  const start = args.find(({ text }) => !/^-[HLP]$/.test(text))?.text ?? '';
  const found = resolve(place, `${/^[-(!]|^$/.test(start) ? '.' : start}/${name}`).slice(-200);
  for (let at = 0; at < args.length; at++) {
    const { text } = args[at] as Text;
    if (text === '-delete') effects.push('deletes-files');
    if (/^-f(?:print[0f]?|ls)$/.test(text)) effects.push(writeTo(place, args[at + 1]?.text ?? ''));
    if (!/^-(?:exec|ok)(?:dir)?$/.test(text)) continue;
    const words: Text[] = [];
    for (let word = args[++at]; word && !/^[;+]$/.test(word.text); word = args[++at])
      words.push(replaced(word, '{}', found));
    call.run(words);
  }
  return effects;
}

const replaced = (word: Text, mark: string, value: string): Text =>
  word.text.includes(mark) ? { text: word.text.split(mark).join(value), known: false } : word;

function xargs(call: Invocation): Effect {
  const valued = '-I -n -P -L -s -d -E -a -j --max-args --max-procs --max-chars --delimiter --arg-file --jobs';
  const { operands, values } = leadingOptionsOf(call.args, valued);
  const input = call.input();
  const items = splitAtSpaces({ ...input, known: false });
  const [mark] = values('-I --replace');
  const first = input.text.trim().slice(0, 200).split('\n')[0] ?? '';
  if (operands.length === 0) return 'reads';
  if (mark?.text) call.run(operands.map((word) => replaced(word, mark.text, first)));
  else call.run([...operands, ...items]);
  return 'reads';
}

export const wrappers: Programs = {
  'sh bash dash ash zsh ksh': shell,
  'su runuser': switchUser,
  'sudo doas': (call) => {
    const valued = '-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir --chroot';
    const { has, operands } = leadingOptionsOf(call.args, valued);
    if (has('-e --edit')) return 'changes';
    if (has('-l --list')) return 'reads';
    if (!has('-s -i --shell --login') || operands.length > 1) return runAfterAssignments(call, operands);
    return scripts(call, [operands[0] ?? call.input()]);
  },
  env: (call) => {
    const { values, operands } = leadingOptionsOf(call.args, '-u -C -S --unset --chdir --split-string');
    const split = values('-S --split-string');
    if (split.length > 0) return scripts(call, [joined([...split, ...operands], ' ')]);
    const folder = resolve(call.place, values('-C --chdir')[0]?.text ?? '.');
    return runAfterAssignments(call, operands, { ...call.place, folder });
  },
  'nohup setsid builtin busybox unbuffer tini dumb-init': wrapper(),
  exec: wrapper('-a'),
  command: (call) => (leadingOptionsOf(call.args).has('-v -V') ? 'reads' : wrapper()(call)),
  nice: wrapper('-n --adjustment'),
  ionice: wrapper('-c -n --class --classdata'),
  stdbuf: wrapper('-i -o -e'),
  time: (call) =>
    wrapper('-f -o --format --output', 0, readsIf(!leadingOptionsOf(call.args, '-f').has('-o --output')))(call),
  timeout: wrapper('-s -k --signal --kill-after', 1),
  'gosu su-exec chroot taskset chrt': wrapper('--userspec', 1),
  nsenter: wrapper('-t --target -S -G'),
  flock: (call) => {
    const [, next, script] = leadingOptionsOf(call.args, '-w -E --timeout').operands;
    if (script && /^(?:-c|--command)$/.test(next?.text ?? '')) return ['changes', scripts(call, [script])];
    return wrapper('-w -E --timeout', 1, 'changes')(call);
  },
  eval: (call) => scripts(call, [joined(call.args, ' ')]),
  trap: (call) => scripts(call, leadingOptionsOf(call.args).operands.slice(0, -1).slice(0, 1)),
  watch: (call) => scripts(call, [joined(leadingOptionsOf(call.args, '-n --interval').operands, ' ')]),
  'source .': (call) => ['changes', scripts(call, call.args[0]?.origin ? [unknown(call.args[0].origin)] : [])],
  ssh: (call) => {
    const command = leadingOptionsOf(call.args, '-b -c -D -E -F -i -J -L -l -m -o -p -R -S -W').operands.slice(1);
    return ['changes', scripts(call, [command.length > 0 ? joined(command, ' ') : call.input()])];
  },
  find,
  xargs,
};
