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
  ['/cluster add second', 'add_to_cluster', { server: 'second' }],
  ['/cluster add --rent cx23 hel1', 'rent_for_cluster', { serverType: 'cx23', location: 'hel1' }],
  ['/cluster add cx23 --rent', 'rent_for_cluster', { serverType: 'cx23' }],
  ['/backup', 'back_up', {}],
  ['/backup \t drill', 'drill_backup', {}],
  [
    '/backup plan /mnt everyHours=06',
    'plan_backups',
    { destination: '/mnt', everyHours: 6, exclude: [], stop: [], dump: [] },
  ],
  ['/exec ls -l --service x', 'exec_in_service', { command: 'ls -l --service x' }],
  [
    '/exec --service=db --no-backup --timeout 5 echo "a  b"\nid',
    'exec_in_service',
    { service: 'db', withoutBackup: true, timeoutSeconds: 5, command: 'echo "a  b"\nid' },
  ],
  ['/exec -s db -- -odd', 'exec_in_service', { service: 'db', command: '-odd' }],
  ['/logs web', 'read_logs', { service: 'web' }],
  [
    '/logs --since 10m web --count 5 --search "can\'t  connect"',
    'read_logs',
    { service: 'web', since: '10m', lines: 5, search: "can't  connect" },
  ],
  ["/logs -n 1 --search='-- $(id)'", 'read_logs', { lines: 1, search: '-- $(id)' }],
  ['/request /health', 'http_request', { method: 'GET', path: '/health' }],
  [
    `/request post /a?b=c -H "X-A: 1" --header 'X-B: 2' --body '{"a": "b c"}' --service api`,
    'http_request',
    { method: 'post', path: '/a?b=c', headers: ['X-A: 1', 'X-B: 2'], body: '{"a": "b c"}', service: 'api' },
  ],
  ['/set A=b=c $d', 'set_variable', { setting: 'A=b=c $d' }],
  ['/check-public', 'public_check', {}],
  ['/publish a.test, b.test', 'publish', { domains: ['a.test', 'b.test'] }],
])('%j is %s', (text, name, input) => expect(read(text)).toEqual({ name, input }));

test.each([
  ['/run', 'Write the command after /run'],
  ['/deploy two words', 'Write /deploy alone'],
  ['/exec', 'Write /exec'],
  ['/exec --service db', 'Write /exec'],
  ['/exec --servce db ls', 'Write /exec'],
  ['/logs web db', 'Write /logs'],
  ['/logs --lines many', 'Write /logs'],
  ['/logs --search', 'Write /logs'],
  ['/request GET', 'Write /request'],
  ['/request GET /a b', 'Write /request'],
  ['/request GET / -H X-A: 1', 'Write /request'],
  ['/set LOG_LEVEL debug', 'Write /set NAME=VALUE'],
  ['/status now', 'Send /status alone.'],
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
  ['read_logs', { service: 'web', since: '1h', lines: 3, search: 'say "no"' }],
  ['http_request', { method: 'PUT', path: '/a', headers: ['X-A: 1', 'X-B: 2'], body: '{"a": 1}', service: 'api' }],
  ['exec_in_service', { command: 'ls "a b"', service: 'db', timeoutSeconds: 5, withoutBackup: true }],
])('the slash form that is shown for %s can be sent again', (name, input) =>
  expect(read(describeTyped(commands, name, input))).toEqual({ name, input }),
);

test.each([
  ['http_request', { method: 'GET', path: 'http://example.test/' }, /starts with "\/"/],
  ['http_request', { method: 'CONNECT', path: '/' }, /"method" must be GET, /],
  ['http_request', { method: 'GET', path: '/', headers: ['A: 1\r\nB: 2'] }, /on one line/],
  ['http_request', { method: 'GET', path: '/', headers: ['host: example.test'] }, /Hallvi sets Host/],
  ['read_logs', { search: 'a\nb' }, /on one line/],
  ['exec_in_service', { command: ' ' }, /It is empty/],
  ['deplyo', {}, /"deplyo" is not a command that a request can name.* deploy,/],
  ['save_recipe', {}, /not a command that a request can name/],
  ['deploy', { branch: 'main' }, /deploy has no input "branch". It takes ref, checkout, acceptDataLoss, ask./],
  ['back_up', { now: true }, /It takes none/],
  ['deploy', { ref: 7 }, /"ref" must be text/],
  ['restore', {}, /"copy" is required/],
  ['server_bash', { intent: 'Say it', command: 'x'.repeat(5_000) }, /under 5,000 characters/],
])('the typed request %s is refused for its name or input (%#)', (name, input, refusal) =>
  expect(() => describeTyped(commands, name, input)).toThrow(refusal),
);
