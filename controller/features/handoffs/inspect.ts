/** One inspection of a handoff's session. It only reads the Hub, and stores what it observed. */
import type { AgentActivity, Handoff } from '../../contract/handoffs.ts';
import { limits } from '../../contract/limits.ts';
import { clipped, head } from '../../contract/text.ts';
import { HapiFailure } from '../../hapi/failure.ts';
import type { Hub } from '../../hapi/hub/client.ts';
import { readDelivery } from '../../hapi/hub/delivery.ts';
import { readMessages } from '../../hapi/hub/messages.ts';
import { pendingApprovals, readSession, type Session } from '../../hapi/hub/sessions.ts';
import { wordsIn } from '../../hapi/hub/words.ts';
import { inTurn } from '../../providers/turns.ts';
import { now } from '../../store/store.ts';
import type { HubServices } from './connection.ts';
import { changeHandoff, findHandoff, type HandoffChange } from './queries.ts';
import { visible } from './text.ts';

const readMessagesCount = 20;
/** Redaction is given more than is kept, so that a secret across the cut is still whole. */
const redactedCharacters = limits.claimCharacters + 65_536;

/** Waits for an inspection that is under way, whose slower answer would otherwise be stored over this one's. */
export function inspectHandoff(services: HubServices, hub: Hub, id: string, signal: AbortSignal): Promise<void> {
  return inTurn(id, () => inspectNow(services, hub, id, signal));
}

async function inspectNow({ store, vault }: HubServices, hub: Hub, id: string, signal: AbortSignal): Promise<void> {
  const handoff = signal.aborted ? undefined : findHandoff(store, id);
  if (!handoff?.sessionId || handoff.decision || handoff.recipient?.hubUrl !== hub.origin) return;
  const clean = (text: string) => visible(head(text, redactedCharacters), vault.redact);
  const observed = await readSighting(hub, handoff, handoff.sessionId, clean);
  if (signal.aborted) return;
  // The owner's decision keeps the claim that they judged.
  if (!findHandoff(store, id)?.decision) changeHandoff(store, id, observed);
}

async function readSighting(
  hub: Hub,
  { id, delivery, sighting }: Handoff,
  sessionId: string,
  clean: (text: string) => string,
): Promise<HandoffChange> {
  const observed: HandoffChange = {};
  let activity: AgentActivity | null = null;
  let problem: string | null = null;
  let known = sighting?.known ?? null;
  try {
    // This comes first. The other way round, an agent seen idle just before it took the text would seem to have stopped.
    if (delivery !== 'delivered') {
      // Absence proves nothing, so only a sighting changes what is said of delivery.
      const { state } = await readDelivery(hub, sessionId, id);
      if (state !== 'unknown')
        Object.assign(observed, { delivery: state === 'queued' ? state : 'delivered', problem: null });
      if (state === 'invoked') known = null;
    }
    activity = activityOf(await readSession(hub, sessionId));
    const { messages } = await readMessages(hub, sessionId, { limit: readMessagesCount });
    const said = messages
      .map(({ content, createdAt }) => ({ ...wordsIn(content), createdAt }))
      .findLast(({ speaker }) => speaker === 'agent');
    if (said?.text) {
      const at = new Date(said.createdAt ?? Number.NaN).toJSON() ?? now();
      observed.claim = { text: clipped(clean(said.text), limits.claimCharacters), at };
    }
  } catch (error) {
    if (!(error instanceof HapiFailure)) throw error;
    if (error.code === 'SESSION_NOT_FOUND') activity = 'gone';
    else problem = clean(error.message);
  }
  if (activity && activity !== known?.activity) known = { activity, since: now() };
  return { ...observed, sighting: { at: now(), activity, problem, known } };
}

function activityOf(session: Session): AgentActivity {
  if (!session.active) return 'ended';
  if (pendingApprovals(session)) return 'asking';
  return session.thinking ? 'working' : 'idle';
}
