/** Works out a rehearsal, before the gate. Nothing here changes anything. */

import { randomBytes } from 'node:crypto';
import type { CallPreview, Risk } from '../../contract/owner.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { PreparedCall } from '../../operator/command.ts';
import { rehearsalScript, removeStackScript, scratchScripts } from '../../runtime/compose/backups/scratch-scripts.ts';
import { deploymentScripts } from '../../runtime/compose/deployment/scripts.ts';
import { domainSettings } from '../../store/settings.ts';
import { newestBackup } from '../backups/newest.ts';
import { describeBackup } from '../backups/restore.ts';
import { findStop } from '../downtime/stopped.ts';
import { readPromotion } from '../projects/read-promotion.ts';
import { commandOf } from '../releases/approval/preview.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { type DeploymentPlan, planRelease } from '../releases/plan.ts';
import { describeRelease, requireRunning } from '../releases/running.ts';
import { readRelease } from '../releases/source/next-release.ts';
import { notPushedReason } from '../releases/source/review.ts';
import { subjectOf } from './queries.ts';

export interface RehearsalPlan {
  /** Its stack exists only while the rehearsal runs. */
  deployment: DeploymentPlan;
  subject: string;
  removal: string;
}

export async function prepareRehearsal(
  context: ReleaseContext,
  { from, ...wanted }: { ref?: string; checkout?: string; from?: string },
): Promise<PreparedCall<RehearsalPlan>> {
  const { store, application } = context;
  const { host, stack: own, release: running } = requireRunning(store, application);
  const { from: borrowed, backup } = await newestBackup(context);
  const promotion = from === undefined ? undefined : await readPromotion(context, from);
  const { release, review, insists } = promotion
    ? { ...promotion, review: undefined }
    : await readRelease(context, wanted);

  const stack = `${own}-try-${randomBytes(3).toString('hex')}`;
  const tried = {
    ...release,
    number: 1,
    recipe: { ...release.recipe, schedules: [], guard: undefined, publicPorts: [] },
  };
  const asRelease = await planRelease(context, 'deploy', release, { imagesFrom: promotion?.imagesFrom });
  const confinement = { isolated: true, sealed: true, unprivileged: true } as const;
  const sent = {
    ...asRelease,
    stack,
    release: tried,
    confinement,
    guard: undefined,
    carried: undefined,
    scale: {},
    places: undefined,
  };
  // The changes of the running release's own migration would otherwise count as this one's.
  const backsUp = backup.release !== running.number && !findStop(store, application.id);
  const scripts = {
    ...deploymentScripts(sent),
    scratch: scratchScripts(stack, sent.id, borrowed, release.recipe.migrate),
    job: rehearsalScript(stack, sent.id, borrowed, { backsUp, reusesImages: promotion !== undefined }),
  };
  const source = promotion?.source;
  const deployment = { ...sent, scripts, sourceId: source && (source.parentId ?? source.id) };

  const risks: Risk[] =
    host.kind === 'local' ? [{ kind: 'unconfined', text: 'Runs on this computer, with Docker.' }] : [];
  const preview: CallPreview = {
    intent: `Rehearse ${release.commit.slice(0, 7)}${release.unpushed ? ', which is not pushed,' : ''} on the newest backup`,
    target: hostLabel(host),
    steps: [
      source ? `Take the images of ${source.name}` : 'Send this commit to the server, and build it',
      ...(backsUp ? ['Take a backup, since the newest is from an earlier release'] : []),
      'Restore the backup into a scratch stack with no route out, no privileges and no address',
      release.recipe.migrate
        ? `Migrate it there: ${release.recipe.migrate}`
        : 'Run its one-shot services there, if it has any',
      `Start the new code on the result, count the rows, and then start ${describeRelease(running)} on it`,
      'Remove the scratch stack. The real data is not touched',
    ],
    command: commandOf({ scripts }),
    details: [
      {
        label: 'Commit',
        value: `${release.commit}${release.branch ? ` on ${release.branch}` : ''}: ${release.subject}`,
      },
      ...(backsUp ? [] : [{ label: 'Backup', value: describeBackup(backup) }]),
      {
        label: 'It reads',
        value: 'The real data, unscrubbed, with this application’s secrets. What it prints goes to whoever asked',
      },
      ...(review?.details ?? []),
    ],
    secrets: sent.secrets,
    risks,
  };
  return {
    plan: {
      deployment,
      subject: subjectOf(release, running),
      removal: removeStackScript(stack, domainSettings(store)),
    },
    preview,
    insists,
    ask: release.unpushed && notPushedReason,
  };
}
