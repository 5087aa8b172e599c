import { randomUUID } from 'node:crypto';
import type { GuardReport } from '../../contract/guard.ts';
import type { Recipe } from '../../contract/recipe.ts';
import type { DeploymentKind, DeploymentResult, ServiceItem } from '../../contract/releases.ts';
import type { Link } from '../../runtime/compose/proxy/proxy.ts';
import type { Release } from '../../runtime/compose/release.ts';
import type { StackState } from '../../runtime/compose/state.ts';
import type { Scale } from '../../runtime/runtime.ts';
import type { Execution } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';

export interface StoredDeployment {
  seq: number;
  id: string;
  applicationId: string;
  executionId: string;
  kind: DeploymentKind;
  /** Which server it was on, whatever its address. */
  server: string;
  release: Release;
  replaces: number | null;
  result: DeploymentResult | null;
  guard?: StoredGuard;
  /** For a rollback that the guard made. Its `executionId` is that of the guarded release. */
  byGuard?: { at: string; output: string };
}

export interface StoredGuard {
  seconds: number;
  /** What the server may start by itself. */
  rollback?: { id: string; release: Release };
  /** Why it may not, if the recipe asks for that. */
  whyNoRollback?: string;
  verdict?: GuardReport;
}

/** A stack's state when it was last inspected. */
export interface ObservedStack extends Omit<StackState, 'services'> {
  server: string;
  services: ServiceItem[];
  /** Of the web service's container. An older Hallvi did not note it. */
  imageId?: string | null;
  observedAt: string;
}

export interface Stack {
  applicationId: string;
  name: string;
  linkPort: number;
  recordId: string;
  servicesRecordId: string;
  seen: ObservedStack | null;
}

const announce = (store: Store, applicationId: string) => store.announce({ topic: 'application', applicationId });

export function readRecipe(store: Store, applicationId: string): Recipe {
  const row = store.get<{ recipe: string }>('SELECT recipe FROM recipes WHERE applicationId = ?', applicationId);
  return row ? JSON.parse(row.recipe) : {};
}

export function saveRecipe(store: Store, applicationId: string, recipe: Recipe): void {
  store.run('REPLACE INTO recipes (applicationId, recipe) VALUES (?, ?)', applicationId, JSON.stringify(recipe));
  announce(store, applicationId);
}

export function findStack(store: Store, applicationId: string): Stack | undefined {
  const sql = 'SELECT * FROM stacks WHERE applicationId = ?';
  const row = store.get<Omit<Stack, 'seen'> & { seen: string | null }>(sql, applicationId);
  return row && { ...row, seen: row.seen ? JSON.parse(row.seen) : null };
}

export function isLinkPortTaken(store: Store, port: number): boolean {
  const sql = 'SELECT 1 FROM stacks WHERE linkPort = ? UNION SELECT 1 FROM endpoints WHERE linkPort = ?';
  return store.get(sql, port, port) !== undefined;
}

/** Of every further endpoint that the application has had, oldest first. */
export function listLinks(store: Store, applicationId: string): Link[] {
  return store.all(
    'SELECT service, port, linkPort FROM endpoints WHERE applicationId = ? ORDER BY rowid',
    applicationId,
  );
}

/** An endpoint that has a link keeps it. */
export function addLinks(store: Store, applicationId: string, links: Link[]): void {
  const sql = 'INSERT OR IGNORE INTO endpoints (applicationId, service, port, linkPort) VALUES (?, ?, ?, ?)';
  for (const { service, port, linkPort } of links) store.run(sql, applicationId, service, port, linkPort);
}

/** Does nothing if the application has a stack. */
export function addStack(store: Store, applicationId: string, name: string, linkPort: number): void {
  const sql =
    'INSERT OR IGNORE INTO stacks (applicationId, name, linkPort, recordId, servicesRecordId) VALUES (?, ?, ?, ?, ?)';
  store.run(sql, applicationId, name, linkPort, randomUUID(), randomUUID());
}

/** What was observed of another stack goes with its name. */
export function renameStack(store: Store, applicationId: string, name: string): void {
  store.run('UPDATE stacks SET name = ?, seen = NULL WHERE applicationId = ? AND name != ?', name, applicationId, name);
}

export function saveObserved(store: Store, applicationId: string, seen: ObservedStack): void {
  store.run('UPDATE stacks SET seen = ? WHERE applicationId = ?', JSON.stringify(seen), applicationId);
  announce(store, applicationId);
}

/** Does nothing if it was added before. */
export function addDeployment(
  store: Store,
  deployment: Omit<StoredDeployment, 'seq' | 'result' | 'guard' | 'byGuard'>,
  scale?: Scale,
): void {
  store.run(
    `INSERT INTO deployments (id, applicationId, executionId, kind, server, number, replaces, release, scale)
     VALUES (@id, @applicationId, @executionId, @kind, @server, @number, @replaces, @release, @scale)
     ON CONFLICT (id) DO NOTHING`,
    {
      ...deployment,
      number: deployment.release.number,
      release: JSON.stringify(deployment.release),
      scale: scale ? JSON.stringify(scale) : null,
    },
  );
  announce(store, deployment.applicationId);
}

export function saveResult(store: Store, applicationId: string, id: string, result: DeploymentResult): void {
  store.run('UPDATE deployments SET result = ? WHERE id = ? AND applicationId = ?', result, id, applicationId);
  announce(store, applicationId);
}

export function saveGuard(
  store: Store,
  applicationId: string,
  id: string,
  fields: Pick<StoredDeployment, 'guard'> | Pick<StoredDeployment, 'byGuard'>,
): void {
  for (const [column, value] of Object.entries(fields))
    store.run(
      `UPDATE deployments SET ${column} = ? WHERE id = ? AND applicationId = ?`,
      JSON.stringify(value),
      id,
      applicationId,
    );
  announce(store, applicationId);
}

type Row = Omit<StoredDeployment, 'release' | 'guard' | 'byGuard'> & {
  release: string;
  guard: string | null;
  byGuard: string | null;
};

function select(store: Store, applicationId: string, rest: string, ...parameters: unknown[]): StoredDeployment[] {
  const sql = `SELECT * FROM deployments WHERE applicationId = ? AND ${rest}`;
  return store.all<Row>(sql, applicationId, ...parameters).map(({ release, guard, byGuard, ...row }) => ({
    ...row,
    release: JSON.parse(release),
    ...(guard && { guard: JSON.parse(guard) }),
    ...(byGuard && { byGuard: JSON.parse(byGuard) }),
  }));
}

/** The newest deployment under guard, or the one that a call made, or the one whose guard may start a rollback. */
export function findGuarded(
  store: Store,
  applicationId: string,
  by?: { executionId: string } | { rollbackId: string },
): StoredDeployment | undefined {
  const [where, ...values] = !by
    ? [`result = 'live'`]
    : 'executionId' in by
      ? ['executionId = ?', by.executionId]
      : [`guard ->> '$.rollback.id' = ?`, by.rollbackId];
  return select(store, applicationId, `guard IS NOT NULL AND ${where} ORDER BY seq DESC LIMIT 1`, ...values)[0];
}

/** The call that made it. A preview's first is its parent's. */
export function callOf(store: Store, { executionId }: Pick<StoredDeployment, 'executionId'>): Execution {
  return store.get<Execution>('SELECT * FROM executions WHERE id = ?', executionId) as Execution;
}

export function findDeployment(store: Store, applicationId: string, id: string): StoredDeployment | undefined {
  return select(store, applicationId, 'id = ?', id)[0];
}

export function deploymentOfCall(
  store: Store,
  applicationId: string,
  executionId: string,
): StoredDeployment | undefined {
  return select(store, applicationId, 'executionId = ? ORDER BY seq LIMIT 1', executionId)[0];
}

/** The deployment that built a release. */
export function findRelease(store: Store, applicationId: string, number: number): StoredDeployment | undefined {
  return select(store, applicationId, `kind = 'deploy' AND number = ?`, number)[0];
}

export function lastLiveDeployment(store: Store, applicationId: string): StoredDeployment | undefined {
  return select(store, applicationId, `result = 'live' ORDER BY seq DESC LIMIT 1`)[0];
}

export function hasBeenLive(store: Store, applicationId: string, commit: string): boolean {
  return select(store, applicationId, `result = 'live' AND release ->> 'commit' = ? LIMIT 1`, commit).length > 0;
}

/** The latest deployment of kept files whose hash starts with these hex digits. */
export function findKeptRelease(store: Store, applicationId: string, start: string): StoredDeployment | undefined {
  const matches = `release ->> 'source' = 'files' AND release ->> 'commit' LIKE ? ORDER BY seq DESC LIMIT 1`;
  return select(store, applicationId, matches, `${start}%`)[0];
}

/** The latest deployment of a commit that had not been pushed, and whose id starts with these hex digits. */
export function findUnpushedRelease(store: Store, applicationId: string, start: string): StoredDeployment | undefined {
  const matches = `release -> 'unpushed' IS NOT NULL AND release ->> 'commit' LIKE ? ORDER BY seq DESC LIMIT 1`;
  return select(store, applicationId, matches, `${start}%`)[0];
}

/** A project other than this one that the application has adopted, or has tried to. */
export function otherAdoptedProject(store: Store, applicationId: string, project: string): string | undefined {
  return select(store, applicationId, `release ->> 'adoptedFrom' != ? LIMIT 1`, project)[0]?.release.adoptedFrom;
}

/** Newest first. */
export function latestDeployments(store: Store, applicationId: string, limit: number): StoredDeployment[] {
  return select(store, applicationId, 'true ORDER BY seq DESC LIMIT ?', limit);
}

export function lastReleaseNumber(store: Store, applicationId: string): number {
  const sql = `SELECT max(number) AS number FROM deployments WHERE applicationId = ? AND kind = 'deploy'`;
  return store.get<{ number: number | null }>(sql, applicationId)?.number ?? 0;
}
