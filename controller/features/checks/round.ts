/** The second half of a round: what each check makes of what was observed. */
import { limits } from '../../contract/limits.ts';
import { head, plainText } from '../../contract/text.ts';
import type { Finding, Measures } from '../../contract/watching.ts';
import type { Stores } from '../../vault/stores.ts';
import type { Check, Observed, Verdict } from './check.ts';
import { checksOf, kindOf } from './list.ts';
import type { Observation } from './observe.ts';
import { hasOpenIncident } from './queries/incidents.ts';
import { type Reading, readWatch } from './queries/watches.ts';
import { currentReading, isStale } from './reading.ts';
import { whatIsChecked } from './subject.ts';

export interface Round extends Omit<Reading, 'streaks'> {
  applicationId: string;
  measures: Measures;
}

/** A check may store what it read, so this belongs in the transaction that keeps the round. */
export function judgeRound({ store, vault }: Stores, observation: Observation): Round {
  const { subject, now, visit, inspection, ways, changing, gapFor } = observation;
  const { application } = subject;
  const watch = readWatch(store, application.id);
  const before = currentReading(watch, application);
  const round: Round = {
    applicationId: application.id,
    at: new Date(now).toISOString(),
    of: whatIsChecked(application),
    deployment: changing ? 'changing' : subject.deployment,
    downtimeKey: subject.downtimeKey,
    findings: [],
    gap: null,
    memos: {},
    ways,
    measures: {},
  };
  const tidy = (text: string) => head(plainText(vault.redact(text)).trim(), limits.findingCharacters);
  for (const check of checksOf(store, subject)) {
    // What happened across a gap did not happen just now.
    const memo = isStale(watch) ? undefined : before?.memos[check.id];
    const verdict = judge(check, { store, vault, subject, now, inspection, visit, changing, memo });
    round.memos[check.id] = verdict.memo;
    Object.assign(round.measures, verdict.measures);
    let { finding } = verdict;
    if (finding?.status === 'failed' && check.outage) {
      const gap = gapFor(check.id);
      if (gap) round.gap = gap;
      if (gap || changing) finding = { status: 'unknown', found: gap ?? 'A release, a restore or a stop is under way' };
      else if (subject.downtime) finding = { ...finding, status: 'warning' };
    }
    if (finding?.status === 'failed' && check.id === 'errors' && round.findings.some(isOutage))
      finding = { ...finding, status: hasOpenIncident(store, application.id, 'errors') ? 'failed' : 'warning' };
    if (!finding) continue;
    const { found, detail } = finding;
    round.findings.push({
      check: check.id,
      name: check.name,
      ...finding,
      found: tidy(found),
      detail: detail && tidy(detail),
    });
  }
  return subject.downtime ? round : { ...round, measures: { ...round.measures, ...uptime(round.findings) } };
}

/** The errors of an outage are part of that outage. */
const isOutage = ({ check, status }: Finding) => status === 'failed' && kindOf(check) === 'outage';

function judge(check: Check, observed: Omit<Observed<unknown>, 'printed'>): Verdict {
  const parts = check.parts?.(observed.subject, observed.store) ?? [];
  const printed = parts.flatMap((part) => observed.inspection?.printed.get(part) ?? []);
  if (printed.length === parts.length) return check.judge({ ...observed, printed });
  const found = observed.inspection?.failure ? 'It needs the server' : 'The server did not finish its answer';
  // With no finding, its incident would end.
  const isSilent =
    check.silentWithoutServer && !hasOpenIncident(observed.store, observed.subject.application.id, check.id);
  return isSilent ? {} : { finding: { status: 'unknown', found } };
}

/** What visitors meet counts first: a server that Hallvi cannot reach may still serve them. */
function uptime(findings: Finding[]): Measures {
  const telling = findings.filter(({ check }) => kindOf(check) === 'outage');
  const address = telling.find(({ check, status }) => check === 'address' && status !== 'unknown');
  if (address) return { up: address.status === 'failed' ? 0 : 100 };
  if (telling.some(({ status }) => status === 'failed')) return { up: 0 };
  return telling.length > 0 && telling.every(({ status }) => status === 'passed') ? { up: 100 } : {};
}
