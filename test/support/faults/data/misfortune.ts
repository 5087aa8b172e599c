import { setTimeout as sleep } from 'node:timers/promises';

async function killController({ hallvi }, dice) {
  await hallvi.process.kill('SIGKILL');
  await hallvi.start();
  await sleep(dice.below(300));
}

/** Each breaks something and fixes it. The owner's answer to an interrupted conversation is left to the caller. */
export const faults = {
  'controller killed': killController,
  'SSH cut': ({ server }) => server.cutConnections(),
  // As the kernel does when memory runs out. These are processes of the test server, in its own namespace.
  'job killed': ({ server }) =>
    server.run('for file in .hallvi/jobs/*/group; do kill -KILL -"$(cat "$file")" || true; done 2>/dev/null'),
  'power cut': ({ server }) => server.reboot(),
  async 'power cut with the controller killed'(world, dice) {
    await world.hallvi.process.kill('SIGKILL');
    await world.server.reboot();
    await killController(world, dice);
  },
  async 'power cut with Stop pressed meanwhile'({ server, application }) {
    await server.destroy();
    await application.stop();
    await server.reboot();
  },
};

/** After these the work itself goes on. */
export const passingFaults = ['controller killed', 'SSH cut'];
export const endingFaults = Object.keys(faults).filter((name) => !passingFaults.includes(name));
