/** A preview's name under the project's preview domain, behind its password. */
import { createHash } from 'node:crypto';
import { domainUrl, namesOf, type Site } from '../../contract/sites.ts';
import type { CallContext } from '../../operator/command.ts';
import { runLoneJob } from '../../operator/lone-job.ts';
import { passwordVariable, publishingScript } from '../../runtime/compose/proxy/edge.ts';
import type { Application } from '../../store/applications.ts';
import { domainSettings } from '../../store/settings.ts';
import { listSites, saveSite, siteOf } from '../domains/queries.ts';
import { previewPassword, previewSettingsOf } from '../projects/members.ts';
import type { ReleaseContext } from '../releases/context.ts';
import type { DeploymentPlan } from '../releases/plan.ts';
import { serverOf } from '../releases/running.ts';
import { slugOf } from './names.ts';

export interface Publishing {
  url: string;
  site: Site;
  script: string;
}

export function planPublishing(
  { store }: ReleaseContext,
  preview: Application,
  ref: string,
  { host, stack, release }: DeploymentPlan,
): Publishing | undefined {
  const { domain, user } = previewSettingsOf(store, preview);
  if (!domain || host.kind !== 'ssh' || release.recipe.http === false) return undefined;
  const taken = listSites(store).flatMap((site) => (site.applicationId === preview.id ? [] : namesOf(site.domains)));
  const label = slugOf(ref, 50);
  const [had] = namesOf(siteOf(store, preview).domains).filter((name) => name.endsWith(`.${domain}`));
  const isTaken = taken.includes(`${label}.${domain}`);
  const name =
    had ??
    `${label}${isTaken ? `-${createHash('sha256').update(preview.id).digest('hex').slice(0, 6)}` : ''}.${domain}`;
  const site = { domains: [{ name }], user, snippet: null };
  return { url: domainUrl({ name }), site, script: publishingScript({ stack, site, settings: domainSettings(store) }) };
}

/** Resolves with why it failed, if it did. `context.application` is the preview. */
export async function publish(
  { site, script }: Publishing,
  { host, stack }: DeploymentPlan,
  context: CallContext,
): Promise<string | undefined> {
  const { store, vault, hosts, application, quit } = context;
  const password = vault.get(...previewPassword(application.projectId ?? '')) ?? '';
  const problem = await runLoneJob(hosts.open(host), script, quit, { [passwordVariable]: password });
  if (!problem) saveSite(store, { ...site, server: serverOf(host), stack, applicationId: application.id });
  return problem;
}
