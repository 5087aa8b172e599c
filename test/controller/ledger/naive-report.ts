/** The report's rules, written out one by one with no thought for speed. It shares no code with the product. */
export function naiveReport(events) {
  const byId = (id) => events.find((event) => event.id === id);
  const used = (event) => event.uses.map(byId).filter(Boolean);
  const reach = new Map();
  for (const event of events)
    reach.set(event, new Set(used(event).flatMap((earlier) => [earlier, ...reach.get(earlier)])));
  const ancestors = (event) => events.filter((each) => reach.get(event).has(each));
  const descendants = (event) => events.filter((each) => reach.get(each).has(event));
  const ofKind =
    (...kinds) =>
    (event) =>
      kinds.includes(event.kind);
  const modules = { observe: 'S', outcome: 'S', remember: 'M', recall: 'M', act: 'A' };
  const found = { 'S→A': [], 'S→M': [], 'M→A': [], 'A→S': [], 'M→S': [], 'A→M': [] };

  for (const event of events.filter(({ kind }) => kind !== 'recall'))
    for (const earlier of used(event))
      found[`${modules[earlier.kind]}→${modules[event.kind]}`]?.push(`${earlier.id}→${event.id}`);

  const pairs = (list, partner, write) =>
    list.flatMap((event) => (partner(event) ? [write(event, partner(event))] : []));
  const into = (event, earlier) => `${earlier.id}→${event.id}`;
  const outcomes = events.filter((event) => event.kind === 'outcome' && byId(event.about));
  const revisions = events.filter((event) => event.kind === 'revise' && event.made_by === 'agent');
  const laterAct = (event) => descendants(event).find(ofKind('act'));
  const memory = (event) =>
    ancestors(event).find(({ kind, session }) => kind === 'remember' && session !== event.session);

  found.record = pairs(events.filter(ofKind('remember')), (event) => used(event).find(ofKind('act')), into);
  found.outcome = pairs(events.filter(ofKind('remember')), (event) => used(event).find(ofKind('outcome')), into);
  found.attribution = pairs(
    outcomes,
    (event) => descendants(event).find(ofKind('act', 'revise')),
    (event, later) => `${event.about}⇠${event.id}→${later.id}`,
  );
  found.revision = revisions.map(({ id }) => id);
  found['later use'] = pairs(revisions, laterAct, (event, act) => `${event.id}→${act.id}`);
  found.L0 = events.slice(0, 1).map(({ id }) => id);
  found.L1 = pairs(events, memory, into).slice(0, 1);
  found.L2 = pairs(events.filter(ofKind('act', 'observe', 'outcome')), memory, into).slice(0, 1);
  found.L3 = events.filter(({ kind, trigger }) => kind === 'act' && trigger === 'self').map(({ id }) => id);
  found.L4 = found.attribution;
  found.L5 = revisions.filter((event) => event.governance !== 'none' && laterAct(event)).map(({ id }) => id);

  const holds = (name) => found[name].length > 0 && (name !== 'L4' || holds('A→S') || holds('A→M'));
  let level = 0;
  while (level < 5 && holds(`L${level + 1}`)) level++;
  const [chain = null] = pairs(
    outcomes,
    (event) => descendants(event).find((later) => revisions.includes(later) && laterAct(later)),
    (event, revision) => [event.about, event.id, revision.id, laterAct(revision).id],
  );
  const rows = Object.entries(found).map(([name, items]) => [
    name,
    (holds(name) ? '' : '!') + items.slice(0, 3).join(', '),
  ]);
  return { level, chain, rows: Object.fromEntries(rows) };
}
