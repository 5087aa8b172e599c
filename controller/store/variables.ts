import type { Variable } from '../contract/variables.ts';
import { now, type Store } from './store.ts';

export function listVariables(store: Store, applicationId: string): Variable[] {
  return store.all('SELECT name, value, updatedAt FROM variables WHERE applicationId = ? ORDER BY name', applicationId);
}

export function findVariable(store: Store, applicationId: string, name: string): string | undefined {
  const sql = 'SELECT value FROM variables WHERE applicationId = ? AND name = ?';
  return store.get<{ value: string }>(sql, applicationId, name)?.value;
}

export function saveVariable(store: Store, applicationId: string, name: string, value: string): void {
  const sql = 'REPLACE INTO variables (applicationId, name, value, updatedAt) VALUES (?, ?, ?, ?)';
  store.run(sql, applicationId, name, value, now());
}

export function deleteVariable(store: Store, applicationId: string, name: string): void {
  store.run('DELETE FROM variables WHERE applicationId = ? AND name = ?', applicationId, name);
}

/** Of every application. */
export function allVariables(store: Store): Pick<Variable, 'name' | 'value'>[] {
  return store.all('SELECT name, value FROM variables');
}
