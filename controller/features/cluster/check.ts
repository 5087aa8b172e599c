import { lostQuorum, nodesScript, openOverlay, parseNodes } from '../../runtime/swarm/cluster.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { type Check, programSeconds } from '../checks/check.ts';
import { membersOf, nameOf, otherPlacesInUse } from './places.ts';

/** One question to the primary covers every server, whatever their number. */
export const clusterCheck: Check = {
  id: 'cluster',
  name: 'Cluster',
  silentWithoutServer: true,
  applies: ({ application }, store) => membersOf(store, application).length > 1,
  parts: () => [nodesScript(programSeconds)],

  judge({ store, subject: { application }, printed: [printed] }) {
    const status = tellsOfLosses(store, application) ? 'failed' : 'warning';
    // The check of the containers tells of that.
    if (printed?.exitCode !== 0 && /docker daemon|docker API/i.test(printed?.text ?? ''))
      return { finding: { status: 'unknown', found: 'Docker does not answer on the server', detail: printed?.text } };
    if (printed?.exitCode !== 0 && printed?.text.includes('not a swarm manager')) {
      const nextStep = 'Send /cluster add again for each other server, or /scale each service to 1.';
      return { finding: { status, found: 'This server is no longer a manager of its cluster', nextStep } };
    }
    if (printed?.exitCode !== 0)
      return {
        finding: { status, found: 'The cluster has lost its quorum', detail: printed?.text, nextStep: lostQuorum },
      };
    const [members, nodes] = [membersOf(store, application), parseNodes(printed.text)];
    const lost = members
      .filter((member) => !nodes.some(({ node, isReady }) => node === member.node && isReady))
      .map(nameOf);
    if (lost.length > 0) {
      const found = `The ${lost.length > 1 ? 'servers' : 'server'} ${lost.join(' and ')} ${lost.length > 1 ? 'are' : 'is'} lost to the cluster`;
      const nextStep = `Swarm moves its replicas to the others. Start it again, or send: /cluster remove ${lost[0]}`;
      return { finding: { status, found, nextStep } };
    }
    const cutOff = members.filter((member) => nodes.some(({ node, isCutOff }) => node === member.node && isCutOff));
    if (cutOff.length > 0) {
      const found = `Containers on ${cutOff.map(nameOf).join(' and ')} cannot be reached`;
      return { finding: { status, found, nextStep: openOverlay } };
    }
    const drained = members.find((member) =>
      nodes.some(({ node, takesReplicas }) => node === member.node && !takesReplicas),
    );
    if (!drained) return { finding: { status: 'passed', found: `All ${members.length} servers are ready` } };
    const nextStep = `Send /cluster add ${nameOf(drained)} to use it again, or /cluster remove ${nameOf(drained)}.`;
    return { finding: { status: 'warning', found: `The server ${nameOf(drained)} is drained`, nextStep } };
  },
};

/** A lost server is one incident, however many applications share the cluster. */
function tellsOfLosses(store: Store, { id, serverId }: Application): boolean {
  const sharing = listApplications(store).filter((each) => each.serverId === serverId && !each.parentId);
  return (sharing.find((each) => otherPlacesInUse(store, each).length > 0) ?? sharing[0])?.id === id;
}
