import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPolicy } from '../../../controller/hapi/config/policy.ts';
import { privateFile, startCopilot } from '../../support/hapi/copilot.ts';
import { startFakeHub } from '../../support/hapi/fake-hub.ts';
import { projectRoot, scratchFolder } from '../../support/scratch.ts';

const example = (name) => readFileSync(join(projectRoot, `config/${name}.example.json`), 'utf8');
const loaded = (name) => readPolicy(privateFile(scratchFolder(), 'policy.json', example(name)), expect.unreachable);

test('the observer example is what no file gives, and the owner example allows everything', () => {
  expect(loaded('observer')).toEqual(readPolicy(undefined, expect.unreachable));
  expect(loaded('owner')).toEqual({
    ...loaded('observer'),
    mode: 'owner',
    private_connection_acknowledged: true,
    terminal: true,
  });
});

test('under the observer example a message is refused, and under the owner example it is sent', async () => {
  const hub = await startFakeHub();
  const message = { session_id: hub.addSession().id, request_id: randomUUID(), text: 'Hello' };
  const [observer, owner] = await Promise.all(
    ['observer', 'owner'].map((name) => startCopilot(hub, { policy: example(name) })),
  );
  await observer.read('list_sessions');
  expect(await observer.readError('send_session_message', message)).toBe('OWNER_MODE_REQUIRED');
  await owner.change('send_session_message', message);
});
