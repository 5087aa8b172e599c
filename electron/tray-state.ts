import { pagePath } from '../controller/contract/addresses.ts';
import { handoffNeeds } from '../controller/contract/handoffs.ts';
import { needsOf, summarizeNeeds } from '../controller/contract/needs.ts';
import type { OwnerApplication } from '../controller/contract/owner.ts';
import { clipped, plainText } from '../controller/contract/text.ts';
import { ago } from '../controller/contract/time.ts';
import { incidentNotification } from '../controller/contract/watching.ts';
import { conditionText } from '../controller/contract/wire.ts';
import type { Controller } from '../controller/index.ts';

/** One line of the tray menu, and the notification of it. */
export interface Notice {
  /** Of the execution, card, conversation, handoff, incident or application that it is about. */
  id: string;
  application: string;
  text: string;
  /** Where the main window shows it. */
  place: string;
}

/** How things stand, in lines that are fit to leave Hallvi: the system keeps them, and shows them on a locked screen. */
export interface TrayState {
  /** As Home has it, such as "2 things need you". */
  headline: string;
  waiting: Notice[];
  /** These wait for the owner too, but hold no work up, and may do so for days. */
  handoffs: Notice[];
  /** Failures, and alerts that do not arrive. */
  troubles: Notice[];
  conditions: (Notice & { isTrouble: boolean })[];
  /** Those that are open, and each application's last few. `text` is of its start or its end, whichever came last. */
  incidents: (Notice & { applicationId: string; title: string; isOpen: boolean })[];
  /** The names of the applications that have work running. One that only waits for the owner has none. */
  working: string[];
}

const longestLine = 70;
const burstMs = 30;
const ageingMs = 60_000;

const overviewOf = ({ id }: OwnerApplication) => `/applications/${id}/overview`;

export function trayStateOf({ overview, redact }: Pick<Controller, 'overview' | 'redact'>): TrayState {
  const observed = overview();
  const { applications } = observed;

  function line(text: string): string {
    const whole = plainText(redact(text)).replace(/\s+/g, ' ').trim();
    return clipped(whole, longestLine);
  }
  function notice(application: OwnerApplication, id: string, chatId: string, text: string): Notice {
    return { id, application: line(application.name), text, place: pagePath(application.id, chatId) };
  }
  function condition(application: OwnerApplication): string {
    const [text, { observedAt }] = [conditionText(application.condition), application.condition];
    const age = observedAt && !text.endsWith(' ago') ? ` · ${ago(Date.now() - Date.parse(observedAt))}` : '';
    return line(text) + age;
  }

  return {
    headline: summarizeNeeds(observed).text,
    troubles: needsOf(observed)
      .filter(({ tone }) => tone !== 'waiting')
      .map(({ id, applicationId, title, place }) => ({
        id,
        application: line(applications.find((each) => each.id === applicationId)?.name ?? 'Webhook'),
        text: line(title),
        place,
      })),
    waiting: applications.flatMap((each) => [
      ...each.approvals.map(({ executionId, chatId, intent }) =>
        notice(each, executionId, chatId, `Review “${line(intent)}”`),
      ),
      ...each.cards.map(({ id, chatId, reason }) => notice(each, id, chatId, `Answer “${line(reason)}”`)),
      ...each.interruptedChatIds.map((chatId) => notice(each, chatId, chatId, 'Continue or stop interrupted work')),
    ]),
    handoffs: applications.flatMap((each) =>
      each.handoffs.map(({ id, title, need, since }) => ({
        // Each stop of an agent gets a notification of its own.
        id: `${id} ${need} ${since}`,
        application: line(each.name),
        text: `${handoffNeeds[need]}: “${line(title)}”`,
        place: `/applications/${each.id}/handoffs`,
      })),
    ),
    conditions: applications.map((each) => ({
      ...notice(each, each.id, each.mainChatId, condition(each)),
      ...(each.incidents.some(({ endedAt }) => !endedAt) && { place: overviewOf(each) }),
      isTrouble: each.condition.tone === 'bad',
    })),
    incidents: applications.flatMap((each) =>
      each.incidents.map((incident) => {
        const isOpen = incident.endedAt === null;
        const application = line(each.name);
        const { title, text } = incidentNotification(application, incident, isOpen ? 'start' : 'end');
        const place = overviewOf(each);
        return { id: incident.id, applicationId: each.id, application, title, text: line(text), place, isOpen };
      }),
    ),
    working: applications
      .filter(
        ({ conversations, approvals }) =>
          conversations.filter(({ status }) => status === 'working').length > approvals.length,
      )
      .map(({ name }) => line(name)),
  };
}

/** The count beside the icon, which is Home's. */
export const countNeeds = ({ waiting, handoffs, troubles }: TrayState): number =>
  waiting.length + handoffs.length + troubles.length;

/** Calls `listener` now, and whenever the state changes. Returns the way to stop. */
export function followTrayState(controller: Controller, listener: (state: TrayState) => void): () => void {
  let told: string | undefined;
  let pending: NodeJS.Timeout | undefined;

  function update(): void {
    pending = undefined;
    const state = trayStateOf(controller);
    if (told === JSON.stringify(state)) return;
    told = JSON.stringify(state);
    listener(state);
  }

  const unsubscribe = controller.subscribe(({ topic }) => {
    if (topic !== 'draft' && topic !== 'output') pending ??= setTimeout(update, burstMs);
  });
  // Evidence ages without any commit, and Linux does not say when its menu opens.
  const ageing = setInterval(update, ageingMs);
  update();
  return () => {
    unsubscribe();
    clearTimeout(pending);
    clearInterval(ageing);
  };
}
