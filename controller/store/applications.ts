import { randomUUID } from 'node:crypto';
import type { HostAddress } from '../contract/owner.ts';
import type { FilledFrom } from '../contract/projects.ts';
import { Refusal } from '../contract/refusal.ts';
import { head } from '../contract/text.ts';
import { type PermissionMode, stricterMode } from '../contract/wire.ts';
import { addConversation } from './conversations.ts';
import { getProject } from './projects.ts';
import { keepServer } from './servers.ts';
import { now, type Store } from './store.ts';

export interface Application {
  id: string;
  name: string;
  repositoryUrl: string | null;
  /** The mode in force now. */
  permissionMode: PermissionMode;
  /** When a timed Bypass lapses. */
  bypassUntil: string | null;
  /** The mode that holds with no timed Bypass. */
  lastingMode: PermissionMode;
  /** Its releases wait for the owner in every mode. */
  releasesAsk: boolean;
  serverId: string | null;
  /** That server's. */
  host: HostAddress | null;
  address: string | null;
  mainChatId: string;
  projectId: string | null;
  /** Its name in the project, such as production. A preview has none. */
  environment: string | null;
  /** Set if it is a preview. */
  parentId: string | null;
  filledFrom: FilledFrom | null;
  createdAt: string;
  updatedAt: string;
}

type Row = Omit<Application, 'host' | 'releasesAsk' | 'filledFrom' | 'lastingMode'> & {
  host: string | null;
  releasesAsk: 0 | 1;
  filledFrom: string | null;
};

const select = `SELECT applications.*, servers.host, conversations.id AS mainChatId FROM applications
  LEFT JOIN servers ON servers.id = applications.serverId
  JOIN conversations ON conversations.applicationId = applications.id AND kind = 'main'`;

function fromRow(store: Store, row: Row): Application {
  const bypassing = row.bypassUntil !== null && row.bypassUntil > now();
  const own = bypassing ? 'bypass' : row.permissionMode;
  const permissionMode = row.parentId ? stricterMode(own, loosestPreviewMode(store, row.parentId)) : own;
  return {
    ...row,
    host: row.host ? JSON.parse(row.host) : null,
    releasesAsk: row.releasesAsk === 1,
    permissionMode,
    lastingMode: row.permissionMode,
    bypassUntil: bypassing && permissionMode === 'bypass' ? row.bypassUntil : null,
    filledFrom: row.filledFrom ? JSON.parse(row.filledFrom) : null,
  };
}

/** The parent's mode as it is now, unless the owner has chosen one for previews. */
export function loosestPreviewMode(store: Store, parentId: string): PermissionMode {
  const { projectId, permissionMode } = getApplication(store, parentId);
  return (projectId && getProject(store, projectId).previews.mode) || permissionMode;
}

export function listApplications(store: Store): Application[] {
  return store.all<Row>(`${select} ORDER BY applications.rowid`).map((row) => fromRow(store, row));
}

export function getApplication(store: Store, id: string): Application {
  const row = store.get<Row>(`${select} WHERE applications.id = ?`, id);
  if (!row) throw new Refusal(404, 'This controller has no such application. `hallvi apps` lists the ones it has.');
  return fromRow(store, row);
}

export function findApplication(store: Store, id: string): Application | undefined {
  const row = store.get<Row>(`${select} WHERE applications.id = ?`, id);
  return row && fromRow(store, row);
}

export function addApplication(
  store: Store,
  fields: Pick<Application, 'name' | 'repositoryUrl' | 'permissionMode' | 'host'>,
  id: string = randomUUID(),
): Application {
  return store.write(() => {
    refuseTakenName(store, fields.name, id);
    store.run(
      `INSERT INTO applications (id, name, repositoryUrl, permissionMode, serverId, createdAt, updatedAt)
       VALUES (@id, @name, @repositoryUrl, @permissionMode, @serverId, @at, @at)`,
      { ...fields, id, serverId: fields.host && keepServer(store, fields.host).id, at: now() },
    );
    addConversation(store, id, 'main', 'Main');
    return getApplication(store, id);
  });
}

export function changeApplication(
  store: Store,
  id: string,
  change: Partial<Pick<Application, 'name' | 'repositoryUrl' | 'host' | 'address'>>,
): void {
  const next = { ...getApplication(store, id), ...change };
  refuseTakenName(store, next.name, id);
  store.run(
    `UPDATE applications SET name = @name, repositoryUrl = @repositoryUrl, serverId = @serverId, address = @address,
     updatedAt = @updatedAt WHERE id = @id`,
    { ...next, serverId: change.host ? keepServer(store, change.host).id : next.serverId, updatedAt: now() },
  );
  store.announce({ topic: 'application', applicationId: id });
}

/** With `lapsesAt`, Bypass holds until then, and the last mode that was not Bypass comes back. */
export function setPermissionMode(store: Store, id: string, mode: PermissionMode, lapsesAt: string | null): void {
  store.run(
    `UPDATE applications SET bypassUntil = @lapsesAt, updatedAt = @at,
       modeBeforeBypass = iif(permissionMode = 'bypass', modeBeforeBypass, permissionMode),
       permissionMode = CASE
         WHEN @lapsesAt IS NULL THEN @mode
         WHEN permissionMode = 'bypass' THEN coalesce(modeBeforeBypass, 'pi-decides')
         ELSE permissionMode END
     WHERE id = @id`,
    { id, mode, lapsesAt, at: now() },
  );
  store.announce({ topic: 'application', applicationId: id });
}

/** Those that have lapsed are among them until `setPermissionMode` clears them. */
export function listTimedBypasses(store: Store): { id: string; bypassUntil: string; lastingMode: PermissionMode }[] {
  return store.all(
    'SELECT id, bypassUntil, permissionMode AS lastingMode FROM applications WHERE bypassUntil IS NOT NULL',
  );
}

export function setReleasesAsk(store: Store, id: string, releasesAsk: boolean): void {
  store.run('UPDATE applications SET releasesAsk = ?, updatedAt = ? WHERE id = ?', Number(releasesAsk), now(), id);
  store.announce({ topic: 'application', applicationId: id });
}

export function placeInProject(
  store: Store,
  id: string,
  place: Pick<Application, 'projectId' | 'environment' | 'parentId'>,
): void {
  store.run(
    'UPDATE applications SET projectId = @projectId, environment = @environment, parentId = @parentId WHERE id = @id',
    { ...place, id },
  );
  store.announce({ topic: 'application', applicationId: id });
}

export function setFilledFrom(store: Store, id: string, filledFrom: FilledFrom | null): void {
  store.run('UPDATE applications SET filledFrom = ? WHERE id = ?', filledFrom && JSON.stringify(filledFrom), id);
  store.announce({ topic: 'application', applicationId: id });
}

const isNameTaken = (store: Store, name: string, id = ''): boolean =>
  store.get('SELECT 1 FROM applications WHERE name = ? AND id != ?', name, id) !== undefined;

function refuseTakenName(store: Store, name: string, id: string): void {
  if (isNameTaken(store, name, id))
    throw new Refusal(409, `An application named "${name}" already exists. Choose another name.`);
}

/** For an application that Hallvi names after another. It has a number at its end if the name is taken. */
export function derivedName(store: Store, other: string, ending: string): string {
  const wanted = `${head(other, 40)}-${head(ending, 34)}`;
  for (let number = 1; ; number++) {
    const name = number > 1 ? `${wanted}-${number}` : wanted;
    if (!isNameTaken(store, name)) return name;
  }
}
