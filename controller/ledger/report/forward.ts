/** The evidence that an event and its ancestors determine, gathered as the trace is read. */
import type { LedgerEvent } from '../../contract/ledger.ts';
import { channelOf } from '../channels.ts';
import { addEvent, emptyGraph, type Graph, idAt, usedBy } from './graph.ts';

/** Evidence by the name of what it shows: a channel, a step or a level. */
export class Findings {
  readonly #found = new Map<string, string[]>();

  /** Keeps the first three. `item` is called only while there is room. */
  add(name: string, item: () => string): void {
    const items = this.of(name);
    if (items.length < 3) this.#found.set(name, [...items, item()]);
  }

  of(name: string): string[] {
    return this.#found.get(name) ?? [];
  }
}

export interface Reading {
  graph: Graph;
  findings: Findings;
  sessions: Set<string>;
  from: string;
  to: string;
}

interface Memory {
  at: number;
  session: string;
}

export async function readForward(batches: AsyncIterable<LedgerEvent[]>): Promise<Reading> {
  const reading: Reading = { graph: emptyGraph(), findings: new Findings(), sessions: new Set(), from: '', to: '' };
  const { graph, findings } = reading;
  /** For each event, the `remember` events that it passes on, itself included. */
  const memories: Memory[][] = [];

  for await (const batch of batches) {
    for (const event of batch) {
      const { id, kind, session } = event;
      const at = addEvent(graph, event);
      const used = usedBy(graph, at);
      const pair = (earlier: number) => () => `${idAt(graph, earlier)}→${id}`;
      reading.from ||= event.ts;
      reading.to = event.ts;
      if (session) reading.sessions.add(session);

      for (const earlier of used) {
        const channel = channelOf(graph.kinds[earlier] as typeof kind, kind);
        if (channel) findings.add(channel, pair(earlier));
      }
      for (const source of kind === 'remember' ? ['act', 'outcome'] : []) {
        const earlier = used.find((each) => graph.kinds[each] === source);
        if (earlier !== undefined) findings.add(`remembered ${source}`, pair(earlier));
      }
      if (kind === 'act' && event.trigger === 'self') findings.add('unrequested', () => id);
      if (kind === 'outcome') findings.add('outcome', () => id);
      if (kind === 'outcome' && event.about) findings.add('outcome about', () => id);
      if (kind === 'revise') findings.add(`revision by ${event.made_by}`, () => id);

      // Both levels cite only their first event, so after that no ancestor matters.
      if (findings.of('guided').length > 0) continue;
      const inherited = earliestTwo(used.flatMap((earlier) => memories[earlier] ?? []));
      const retained = inherited.find((memory) => memory.session !== session);
      if (retained) findings.add('retained', pair(retained.at));
      if (retained && ['act', 'observe', 'outcome'].includes(kind)) findings.add('guided', pair(retained.at));
      memories[at] = kind === 'remember' ? earliestTwo([...inherited, { at, session }]) : inherited;
    }
  }
  return reading;
}

const noMemories: Memory[] = [];

/** The earliest, and the earliest from another session. Whichever session asks, the answer is one of these two. */
function earliestTwo(memories: Memory[]): Memory[] {
  const [first] = memories.sort((a, b) => a.at - b.at);
  if (!first) return noMemories;
  const other = memories.find(({ session }) => session !== first.session);
  return other ? [first, other] : [first];
}
