/** "Does anything need me?" has one answer, which Home, the sidebar and the tray all give. */
import { pagePath } from './addresses.ts';
import { handoffNeeds } from './handoffs.ts';
import type { Overview, OwnerApplication } from './owner.ts';
import { splitProgramText } from './program-text.ts';
import { counted } from './text.ts';

export interface Need {
  /** For an approval, a question or an interruption, the id of its execution, card or conversation. */
  id: string;
  kind: 'trouble' | 'alerts' | 'approval' | 'question' | 'interruption' | 'handoff';
  tone: 'bad' | 'warning' | 'waiting';
  /** Visitors cannot reach the application. */
  isOutage?: boolean;
  /** Null for the webhook in Settings. */
  applicationId: string | null;
  /** This and `detail` may hold a model's words or a command, unredacted. */
  title: string;
  detail: string | null;
  since: string | null;
  /** The page that shows it. */
  place: string;
}

type Observed = Pick<Overview, 'applications'> & Partial<Pick<Overview, 'alertProblems'>>;

const tones: Need['tone'][] = ['bad', 'waiting', 'warning'];

/** Outages come first, then what else is broken, then what waits for a decision, then the rest. Within each, the oldest is first. */
export function needsOf({ applications, alertProblems = [] }: Observed): Need[] {
  const rank = ({ tone, isOutage }: Need) => (isOutage && tone === 'bad' ? -1 : tones.indexOf(tone));
  return [...alertProblems.map(undeliveredAlerts), ...applications.flatMap(needsOfApplication)].sort(
    (a, b) => rank(a) - rank(b) || (a.since ?? '').localeCompare(b.since ?? ''),
  );
}

function undeliveredAlerts({ applicationId, text }: Overview['alertProblems'][number]): Need {
  return {
    id: `alerts ${applicationId}`,
    kind: 'alerts',
    tone: 'warning',
    applicationId,
    title: 'Alerts are not getting through',
    detail: text,
    since: null,
    place: applicationId ? `/applications/${applicationId}/settings/alerts` : '/settings/webhook',
  };
}

function needsOfApplication(application: OwnerApplication): Need[] {
  const { id: applicationId, troubles, approvals, cards, interruptedChatIds, handoffs } = application;
  const base = `/applications/${applicationId}`;
  const waiting = (kind: Need['kind'], fields: Omit<Need, 'kind' | 'tone' | 'applicationId'>): Need => ({
    kind,
    tone: 'waiting',
    applicationId,
    ...fields,
  });
  return [
    ...troubles.map(
      ({ kind, tone, title, nextStep, since, screen }): Need => ({
        id: `${applicationId} ${kind}`,
        kind: 'trouble',
        isOutage: kind === 'outage',
        tone,
        applicationId,
        title: splitProgramText(title).sentences,
        detail: nextStep,
        since,
        place: `${base}/${screen}`,
      }),
    ),
    ...approvals.map(({ executionId, chatId, intent, steps, command, reason, requestedAt }) =>
      waiting('approval', {
        id: executionId,
        title: intent,
        // The start of one of Hallvi's own scripts says nothing.
        detail: steps ? reason : command.slice(0, 200),
        since: requestedAt,
        place: pagePath(applicationId, chatId),
      }),
    ),
    ...cards.map(({ id, chatId, reason, requestedAt }) =>
      waiting('question', {
        id,
        title: reason,
        detail: 'Pi needs an answer',
        since: requestedAt,
        place: pagePath(applicationId, chatId, id),
      }),
    ),
    ...interruptedChatIds.map((chatId) =>
      waiting('interruption', {
        id: chatId,
        title: 'Work was interrupted',
        detail: 'Nothing runs until you continue or stop it',
        since: null,
        place: pagePath(applicationId, chatId),
      }),
    ),
    ...handoffs.map(({ id, title, need, since }) =>
      waiting('handoff', { id, title, detail: `Handoff · ${handoffNeeds[need]}`, since, place: `${base}/handoffs` }),
    ),
  ];
}

/** In one line. It is `good` only with a check that passed, and none that warns or cannot tell. */
export function summarizeNeeds(observed: Observed): { tone: Need['tone'] | 'good' | 'unknown'; text: string } {
  const needs = needsOf(observed);
  if (needs[0])
    return { tone: needs[0].tone, text: needs.length === 1 ? '1 thing needs you' : `${needs.length} things need you` };

  const conditions = observed.applications.flatMap(({ condition, project }) => (project?.parentId ? [] : condition));
  const warned = conditions.filter(({ tone }) => tone === 'warn').length;
  // One that has nothing to check, or is stopped on purpose, has no observation.
  const unknown = conditions.filter(({ tone, observedAt }) => tone === 'muted' && observedAt).length;
  const doubts = [
    warned > 0 && `${counted(warned, 'application')} ${warned === 1 ? 'has' : 'have'} a warning`,
    unknown > 0 && `Hallvi cannot tell how ${counted(unknown, 'application')} ${unknown === 1 ? 'is' : 'are'}`,
  ].filter(Boolean);
  if (doubts.length > 0)
    return { tone: warned > 0 ? 'warning' : 'unknown', text: `No failure is known, but ${doubts.join(', and ')}` };
  return { tone: conditions.some(({ tone }) => tone === 'live') ? 'good' : 'unknown', text: 'Nothing needs you' };
}
