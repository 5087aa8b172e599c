import type { DeploymentSettingsInput } from '../../contract/automatic-deployment.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Sources } from '../../providers/git/sources.ts';
import type { Application } from '../../store/applications.ts';
import { type DeploymentSettings, getDeploymentSettings } from '../../store/deployment-settings.ts';
import type { Store } from '../../store/store.ts';

/**
 * The change to store. A branch is checked against the repository; pausing, going manual and clearing the branch of a
 * manual application need no network. A watched branch is always stored by its name, also when it is the default.
 */
export async function resolveChange(
  { store, sources }: { store: Store; sources: Sources },
  application: Application,
  change: DeploymentSettingsInput,
  signal: AbortSignal,
): Promise<Partial<DeploymentSettings>> {
  const before = getDeploymentSettings(store, application.id);
  const newMode = change.mode && change.mode !== before.mode ? { paused: false, problem: null } : {};
  const newBranch = change.branch !== undefined && change.branch !== before.branch;
  if (!newBranch && !(change.mode === 'automatic' && before.mode !== 'automatic')) return { ...newMode, ...change };

  if (change.branch === null && (change.mode ?? before.mode) !== 'automatic')
    return { ...newMode, ...change, latest: null, problem: null };

  const { commit, branch } = await sources.head(application, signal, change.branch);
  if (!branch) throw new Refusal(400, "The repository's address names no branch to watch. Choose one.");
  return { ...newMode, ...change, branch, latest: commit, problem: null };
}

export function describeSettings({ mode, branch, paused }: DeploymentSettings): string {
  const from = branch ? `the branch ${branch}` : 'the default branch';
  if (mode !== 'automatic') return `Releases are made on request, from ${from}.`;
  return paused
    ? `Automatic deployment of ${from} is paused.`
    : `Each new commit on ${from} is deployed automatically, starting with its head once this conversation is idle.`;
}
