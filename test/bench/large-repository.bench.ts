import { expect, test } from 'vitest';
import { startDockerServer } from '../support/docker-server.ts';
import { addShop } from '../support/releases.ts';
import { medians, report } from './measure.ts';
import { follow, startProbedHallvi } from './probed.ts';

test('deploying 20,000 files against 3', async () => {
  const [server, hallvi] = await Promise.all([startDockerServer({ images: ['local/node:1'] }), startProbedHallvi()]);
  const paths = Array.from({ length: 20_000 }, (_, index) => `src/${index % 200}/${index}.js`);
  const small = await addShop({ server, hallvi });
  const files = Object.fromEntries(paths.map((path) => [path, `// ${path}\n`]));
  // They are all written out, read and sent. Only the server's build is spared them.
  const large = await addShop({ server, hallvi }, { ...files, '.dockerignore': 'src' });

  let version = 1;
  /** Nothing else is answered while the event loop is held. */
  async function longestPauseMs(shop) {
    shop.repository.commit({ version: `v${++version}` });
    await hallvi.probe('watch');
    const request = await shop.send('/deploy');
    expect((await follow(request.handle)).status).toBe('completed');
    const { maxMs } = await hallvi.probe('delay');
    expect(await shop.visit()).toBe(`v${version}`);
    return maxMs;
  }
  await longestPauseMs(small);
  const ms = await medians(5, { small: () => longestPauseMs(small), large: () => longestPauseMs(large) });
  report({
    what: 'The event loop’s longest pause while 20,000 files are deployed',
    measured: `${(ms.large / ms.small).toFixed(2)}x (${ms.large.toFixed(0)} ms against ${ms.small.toFixed(0)} ms)`,
    target: '1.5x of 3 files',
    met: ms.large / ms.small <= 1.5,
  });
});
