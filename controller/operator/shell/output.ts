import { type Invocation, joined, literal, type Text, unknown } from './invocation.ts';
import { leadingOptionsOf, optionsOf } from './options.ts';

/** What a program prints, for the few whose arguments show it. It may become the next one's script, SQL or path. */
export function outputOf(call: Pick<Invocation, 'name' | 'args'>, input: Text): Text {
  const { name, args } = call;
  const { has, operands, words } = optionsOf(args);
  switch (name) {
    case ':':
    case 'true':
    case 'false':
    case 'cd':
      return literal('');
    case 'echo':
      return withLineBreaks(joined([...args.slice(/^-[neE]+$/.test(args[0]?.text ?? '') ? 1 : 0), literal('\n')], ' '));
    case 'printf':
      return withLineBreaks(formatted(leadingOptionsOf(args).operands));
    case 'tee':
      return input;
    case 'cat':
      if (words.length === 1 && words[0] === '/dev/null') return literal('');
      if (words.every((word) => word === '-') && !has('-n -b -A -E -e')) return input;
      break;
    case 'which':
    case 'command':
      if (operands.length === 1) return { text: `/usr/bin/${words[0]}`, known: false };
      break;
    case 'docker':
      if (words[0] === 'inspect' && args.some(({ text }) => /^(?:--format=)?\{\{ ?\.LogPath ?\}\}$/.test(text)))
        return { text: '/var/lib/docker/containers/$_-json.log', known: false };
      break;
    case 'mktemp':
      return { text: '/tmp/$_', known: false };
    case 'date':
      return { text: '0000-00-00', known: false };
  }
  return unknown(`${joined(args, ' ').text} ${input.text} ${input.origin ?? ''}`);
}

/** Only text with nothing to fill in, and a list of lines, are known. Any other is its pieces, a line each. */
function formatted([format = literal(''), ...values]: Text[]): Text {
  if (format.text === '%s\\n') return joined(values, '\n');
  return format.text.includes('%') ? { ...joined([format, ...values], '\n'), known: false } : format;
}

/** Shells differ in whether `echo` reads escapes, so text with any other is not known. */
function withLineBreaks(printed: Text): Text {
  const text = printed.text.replaceAll('\\n', '\n');
  return { ...printed, text, known: printed.known && !/\\[0-7xuUc]/.test(text) };
}
