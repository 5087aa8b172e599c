/** The evidence that depends on an event's descendants. One pass from the end finds each event's earliest descendants. */
import { setImmediate as pause } from 'node:timers/promises';
import type { Reading } from './forward.ts';
import { idAt, none, usedBy } from './graph.ts';

const never = 2 ** 31 - 1;
const eventsBetweenPauses = 20_000;

/** Adds to the findings, and gives the connected chain if there is one. */
export async function readBackward({ graph, findings }: Reading): Promise<string[] | null> {
  const { kinds, about, ownRevisions } = graph;
  const earliest = () => {
    const of = new Int32Array(kinds.length).fill(never);
    return {
      after: (at: number) => of[at] as number,
      /** Tells `used` of the event `at` if that qualifies, which is earlier than any of its own descendants. */
      pass(at: number, qualifies: boolean, used: number[]) {
        const found = qualifies ? at : (of[at] as number);
        for (const earlier of used) of[earlier] = Math.min(of[earlier] as number, found);
      },
    };
  };
  const [act, response, usedRevision] = [earliest(), earliest(), earliest()];

  for (let at = kinds.length - 1; at >= 0; at--) {
    const used = usedBy(graph, at);
    act.pass(at, kinds[at] === 'act', used);
    response.pass(at, kinds[at] === 'act' || kinds[at] === 'revise', used);
    usedRevision.pass(at, ownRevisions.has(at) && act.after(at) !== never, used);
    if (at % eventsBetweenPauses === 0) await pause();
  }

  const id = (at: number) => idAt(graph, at);
  let chain: string[] | null = null;
  for (let at = 0; at < kinds.length; at++) {
    const subject = about[at] as number;
    if (subject !== none && response.after(at) !== never) {
      findings.add('attribution', () => `${id(subject)}⇠${id(at)}→${id(response.after(at))}`);
      const revision = usedRevision.after(at);
      if (revision !== never) chain ??= [subject, at, revision, act.after(revision)].map(id);
    }
    if (ownRevisions.has(at) && act.after(at) !== never) {
      findings.add('later use', () => `${id(at)}→${id(act.after(at))}`);
      if (ownRevisions.get(at)) findings.add('governed', () => id(at));
    }
    if (at % eventsBetweenPauses === 0) await pause();
  }
  return chain;
}
