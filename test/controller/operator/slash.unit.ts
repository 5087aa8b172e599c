import { expect, test } from 'vitest';
import { commands } from '../../../controller/features/index.ts';
import { describeTyped, findSlashCommand, readArgument } from '../../../controller/operator/slash.ts';

function read(text) {
  const found = findSlashCommand(commands, text);
  return found && { name: found.command.name, ...readArgument(found.command, found.argument) };
}

test.each([
  ['/deploy', 'deploy', {}],
  ['/deploy  v1.2', 'deploy', { ref: 'v1.2' }],
  ['/run\necho a\n  echo b', 'server_bash', { intent: 'Run a command', command: 'echo a\n  echo b' }],
  ['/backup', 'back_up', {}],
  ['/backup \t drill', 'drill_backup', {}],
  [
    '/backup plan /mnt everyHours=06',
    'plan_backups',
    { destination: '/mnt', everyHours: 6, exclude: [], stop: [], dump: [] },
  ],
  ['/check-public', 'public_check', {}],
  ['/publish a.test, b.test', 'publish', { domains: ['a.test', 'b.test'] }],
])('%j is %s', (text, name, input) => expect(read(text)).toEqual({ name, input }));

test.each([
  ['/run', 'Write the command after /run'],
  ['/deploy two words', 'Write /deploy alone'],
  ['/restart now', 'Send /restart alone.'],
  ['/backup dril', 'Send /backup alone, /backup drill'],
  ['/backup off now', 'Send /backup alone, /backup drill'],
  ['/backup plan', 'Send /backup alone, /backup drill'],
])('%j gets its usage, and makes no call', (text, usage) =>
  expect(read(text)).toEqual({ name: expect.any(String), usage: expect.stringContaining(usage) }),
);

test.each(['/deployment notes', 'Please /deploy', '/etc/hosts is wrong', '/Deploy'])('%j is for Pi', (text) =>
  expect(read(text)).toBeUndefined(),
);

test('a typed request is shown in its slash form', () => {
  expect(describeTyped(commands, 'rollback', { release: 3 })).toBe('/rollback 3');
  expect(describeTyped(commands, 'drill_backup', {})).toBe('/backup drill');
});

test.each([
  ['deplyo', {}, /"deplyo" is not a command that a request can name.* deploy,/],
  ['save_recipe', {}, /not a command that a request can name/],
  ['deploy', { branch: 'main' }, /deploy has no input "branch". It takes ref, acceptDataLoss, ask./],
  ['back_up', { now: true }, /It takes none/],
  ['deploy', { ref: 7 }, /"ref" is not valid/],
  ['restore', {}, /"copy" is required/],
  ['server_bash', { intent: 'Say it', command: 'x'.repeat(5_000) }, /under 5,000 characters/],
])('the typed request %s is refused for its name or input (%#)', (name, input, refusal) =>
  expect(() => describeTyped(commands, name, input)).toThrow(refusal),
);
