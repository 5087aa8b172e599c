import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { startRealHub } from '../../../support/hapi/real-hub.ts';
import { describeWith } from '../../../support/needs.ts';
import { piCalls } from '../../../support/providers/accounts.ts';
import { until } from '../../../support/scratch.ts';
import { connectHub, handoffsOf } from './rig.ts';

describeWith(['hapi'], 'a handoff through HAPI’s own Hub and runner', () => {
  const rig = shared(async () => {
    const [hallvi, hub] = await Promise.all([startHallvi(), startRealHub()]);
    await connectHub(hallvi, hub);
    const folder = join(hub.workspace, 'shop');
    mkdirSync(folder);
    return { hallvi, hub, folder };
  });

  test.each(['agy', 'claude'])('reaches %s word for word, and its answer comes back as a claim', async (agent) => {
    const { hallvi, hub, folder } = rig;
    const { hand, newest } = handoffsOf(hallvi, await hallvi.addApplication());
    const { status, summary } = await (await hand({ to: { machineId: hub.machineId, agent, folder } })).result();
    expect(status, summary).toBe('succeeded');
    const { claim, text, decision, sessionId } = await newest(
      ({ claim, delivery }) => claim && delivery === 'delivered',
    );
    // The stand-ins answer "Done: " and what they were given.
    expect([claim.text, decision]).toEqual([`Done: ${text}`, null]);
    const said = async () => JSON.stringify(await hub.client.read(`/api/sessions/${sessionId}/messages`));
    await until(async () => /"ready"|exited unexpectedly/.test(await said()));
    expect((await said()).match(/"Done: |exited unexpectedly/g)).toEqual(['"Done: ']);
  });

  test('Pi finds the machine, its agents and the folders that they worked in', async () => {
    const { hallvi, hub, folder } = rig;
    const { output } = await (await piCalls(hallvi, await hallvi.addApplication(), 'list_coding_machines')).result();
    expect(JSON.parse(output)).toMatchObject([
      { id: hub.machineId, agents: ['agy', 'claude'], workspaceRoots: [hub.workspace], recentFolders: [folder] },
    ]);
  });
});
