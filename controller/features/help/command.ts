import { z } from 'zod';
import { oneLine } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { mayCallInPreview, openCommand } from '../../operator/command.ts';
import { type DirectCommand, directCommands, slashWords } from '../../operator/slash.ts';

export const help = openCommand({
  name: 'help',
  description: 'List the slash commands that the owner can send.',
  onlyReads: true,
  slash: {
    words: '/help',
    help: 'List these commands, or say how one is written',
    parse: (topic) => ({ topic: topic || undefined }),
    argument: ({ topic }) => topic,
  },
  verb: {
    name: 'help',
    description: 'List the slash commands, which need no model.',
    inputs: { topic: 'One command' },
    positional: ['topic'],
    gives: 'result',
  },
  input: z.object({ topic: oneLine(60).optional() }),
  /** `command` is the name for a typed request. `usage` comes only with a topic. */
  result: z.object({
    commands: z.array(
      z.object({ command: z.string(), slash: z.string(), help: z.string(), usage: z.string().optional() }),
    ),
  }),
  intent: () => 'List the commands',

  run({ topic }, context) {
    const commands = context.application.parentId ? context.commands.filter(mayCallInPreview) : context.commands;
    const wanted = topic && `/${topic.replace(/^\//, '').toLowerCase()} `;
    const found = directCommands(commands)
      .filter(({ slash }) => `${slash.words} `.startsWith(wanted ?? ''))
      .toSorted((a, b) => Number(a.slash.words > b.slash.words) - Number(a.slash.words < b.slash.words));
    if (found.length === 0)
      throw new Refusal(404, `There is no command "${topic}". These exist: ${slashWords(commands).sort().join(', ')}.`);
    const more = topic ? usagesOf(found) : ['/help COMMAND says how one is written. Any other message goes to Pi.'];
    return {
      status: 'succeeded',
      summary: [...found.map(({ slash }) => `${slash.words}: ${slash.help}`), ...more].join('\n'),
      result: {
        commands: found.map(({ name, slash }) => ({
          command: name,
          slash: slash.words,
          help: slash.help,
          ...(topic && { usage: slash.usage }),
        })),
      },
      ownFields: ['commands'],
    };
  },
});

const usagesOf = (commands: DirectCommand[]): string[] => [
  ...new Set(commands.flatMap(({ slash }) => slash.usage ?? [])),
];
