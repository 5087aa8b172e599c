import { test } from 'vitest';
import { proveDataUnderFaults } from '../support/faults/data/proof.ts';
import { describeWith } from '../support/needs.ts';

const [seed, count] = [Number(process.env.FAULTS_SEED ?? 1), Number(process.env.FAULTS_COUNT ?? 201)];
const say = (line) => process.stdout.write(`${line}\n`);

describeWith(
  ['docker', 'postgres', 'restic'],
  `Releases, backups and restores under ${count} faults, with seed ${seed}`,
  () => {
    test('no acknowledged write is lost except by an approved restore, and no visitor is left hanging', async () => {
      say(JSON.stringify(await proveDataUnderFaults({ seed, count, say }), null, 2));
    }, 14_400_000);
  },
);
