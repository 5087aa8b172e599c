import { createHash } from 'node:crypto';
import type { Release } from '../../runtime/compose/release.ts';
import { now, type Store } from '../../store/store.ts';
import type { Report } from './report.ts';

/** The data goes on changing, so a rehearsal counts only this long. */
const freshMs = 86_400_000;

const oldest = () => new Date(Date.now() - freshMs).toISOString();

/** The key of a rehearsal: it counts only for the same commit, images and recipe, after the same running release. */
export function subjectOf({ commit, recipe, images }: Release, running: Release): string {
  const { composeFiles, dockerfile, files, profiles, service, migrate, jobs } = recipe;
  return createHash('sha256')
    .update(
      JSON.stringify([
        commit,
        images,
        composeFiles,
        dockerfile,
        files,
        profiles,
        service,
        migrate,
        jobs,
        running.number,
      ]),
    )
    .digest('hex');
}

/** Without a report the rehearsal failed, and an earlier one that passed is deleted. */
export function saveRehearsal(
  store: Store,
  call: { applicationId: string; executionId: string; subject: string },
  report: Report | undefined,
): void {
  const { applicationId, executionId, subject } = call;
  store.write(() => {
    store.run(
      'DELETE FROM rehearsals WHERE applicationId = ? AND (subject = ? OR createdAt < ?)',
      applicationId,
      subject,
      oldest(),
    );
    const sql =
      'INSERT INTO rehearsals (executionId, applicationId, subject, report, createdAt) VALUES (?, ?, ?, ?, ?)';
    if (report) store.run(sql, executionId, applicationId, subject, JSON.stringify(report), now());
  });
}

export function findRehearsal(store: Store, applicationId: string, subject: string): Report | undefined {
  const sql = 'SELECT report FROM rehearsals WHERE applicationId = ? AND subject = ? AND createdAt >= ?';
  const row = store.get<{ report: string }>(sql, applicationId, subject, oldest());
  return row && JSON.parse(row.report);
}
