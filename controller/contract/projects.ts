/** A project is applications that share a repository: production, other environments such as staging, and previews. */

import { z } from 'zod';
import { domainInput } from './domains.ts';
import { labelled } from './field-labels.ts';
import { hostInput, oneLine, optional } from './inputs.ts';
import { sitePasswordInput, siteUserInput } from './sites.ts';
import { type AppItem, type PermissionMode, permissionModes } from './wire.ts';

export const production = 'production';

const whole = (what: string, least: number, most: number) => {
  const advice = `Give ${what} as a whole number from ${least} to ${most}.`;
  return z.int(advice).min(least, advice).max(most, advice);
};

const previewSettings = z.strictObject({
  /** How many the project may have at a time. */
  count: whole('the number of previews', 0, 50),
  /** For each preview, divided evenly among its services. */
  memoryMegabytes: whole('a preview’s memory in MB', 64, 1_000_000),
  diskMegabytes: whole('a preview’s disk space in MB', 1, 10_000_000),
  /** From its last update. */
  hours: whole('a preview’s lifetime in hours', 1, 2_160),
  /** The loosest mode that a preview may have. Null is its parent's. */
  mode: z.enum(permissionModes).nullable(),
  /** Previews and environments with production's data may reach the internet. */
  routeOut: z.boolean(),
  /** Each preview is published at a name below it, behind the project's password. */
  domain: domainInput.nullable(),
  user: siteUserInput,
  /** Each open pull request gets a preview of production. */
  pullRequests: z.boolean(),
});
export type PreviewSettings = z.output<typeof previewSettings>;

export const defaultPreviewSettings: PreviewSettings = {
  count: 5,
  memoryMegabytes: 2_048,
  diskMegabytes: 10_240,
  hours: 72,
  mode: null,
  routeOut: false,
  domain: null,
  user: 'preview',
  pullRequests: false,
};

/** The owner has let backups fill previews and environments. It holds for this scrub command, or for none. */
export interface DataConsent {
  at: string;
  scrub: string | null;
}

/** Where an application's data came from, if that is another application's backup. */
export interface FilledFrom {
  application: string;
  at: string;
}

const environmentName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z][a-z\d-]{0,29}$/, 'Name the environment with up to 30 letters, digits and hyphens, as in staging.');

export const newEnvironmentInput = labelled(
  { environment: 'Name' },
  z
    .strictObject({
      environment: environmentName.default('staging'),
      /** Default: the application's own. */
      branch: optional(oneLine(250)),
      /** A stored server, or with `host` a new one. Default: the application's own. */
      serverId: optional(z.string()),
      host: optional(hostInput),
      permissionMode: optional(z.enum(permissionModes)),
    })
    .refine(({ serverId, host }) => !(serverId && host), 'Give "serverId" or "host", not both.'),
);

export interface NewEnvironment {
  application: AppItem;
  projectId: string;
  /** Secrets that got a new value of their own. */
  freshSecrets: string[];
  /** Secrets that it was not given. The owner adds those that it needs. */
  missingSecrets: string[];
}

/** With neither field, the application becomes the production of a project of its own. */
export const groupingInput = z.strictObject({
  /** The application whose project it joins. If that has none, it becomes the production of a new one. */
  with: optional(z.string()),
  environment: optional(environmentName),
});

export const projectChangeInput = z
  .strictObject({
    name: oneLine(80),
    previews: previewSettings.partial(),
    /** For the preview domain. */
    password: sitePasswordInput,
    /** Consent is given by approving a call that asks for it, and withdrawn here. */
    dataConsent: z.literal(false, 'Consent is given by approving /preview --data or /refresh.'),
  })
  .partial();

export interface ProjectMember {
  applicationId: string;
  name: string;
  server: string | null;
  permissionMode: PermissionMode;
  /** What it runs. `at` is when that went live. */
  release: { number: number; commit: string; branch: string | null; subject: string; at: string | null } | null;
  address: string | null;
  filledFrom: FilledFrom | null;
  hasRouteOut: boolean;
}

export interface EnvironmentItem extends ProjectMember {
  environment: string;
  /** The branch that it deploys. Null is the repository's default. */
  branch: string | null;
}

export type PreviewState = 'starting' | 'ready' | 'ending';

export interface PreviewItem extends ProjectMember {
  parentId: string;
  /** What `/preview` and `/preview off` name it by. */
  ref: string;
  state: PreviewState;
  /** Under the preview domain. `address` is its private link. */
  publicUrl: string | null;
  createdAt: string;
  expiresAt: string;
  /** As last measured. */
  diskBytes: number | null;
  /** Why it could not be removed yet. */
  problem: string | null;
}

export interface ProjectView {
  id: string;
  name: string;
  settings: PreviewSettings;
  hasPassword: boolean;
  dataConsent: DataConsent | null;
  /** Production is first. */
  environments: EnvironmentItem[];
  /** Newest first. */
  previews: PreviewItem[];
  /** Why Hallvi could not read the pull requests, or comment on one, when it last tried. */
  pullRequestProblem?: string;
}

/** One name, across a project's environments. */
export interface VariableRow {
  name: string;
  /** The project's value, which an environment has unless it sets its own. */
  shared: string | null;
  /** By application. One that lacks the name has no entry. A secret's value is never given. */
  values: Record<string, { kind: 'shared' | 'variable'; value: string } | { kind: 'secret' }>;
  /** The environments do not all have the same value. */
  differs: boolean;
}
