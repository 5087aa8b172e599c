/** What the guided path of adding an application reads and sends. */
import { z } from 'zod';
import { labelled } from './field-labels.ts';
import { newApplicationInput } from './inputs.ts';
import { limits } from './limits.ts';
import type { Risk } from './owner.ts';
import type { MainEndpoint, RecipeChoice, ServiceItem } from './releases.ts';
import { type ValueKind, variableInput, variableName } from './variables.ts';

export const sourceInput = labelled(
  { port: 'Its HTTP port' },
  z
    .strictObject(newApplicationInput.shape)
    .pick({ name: true, repositoryUrl: true, image: true, port: true, compose: true })
    .refine(
      ({ repositoryUrl, image, compose }) => [repositoryUrl, image, compose].filter(Boolean).length < 2,
      'Give only one of "repositoryUrl", "image" and "compose".',
    )
    .refine(({ image, port }) => image || !port, 'A "port" goes with an "image". Otherwise set it in the recipe.'),
);

export const missingValuesInput = labelled(
  { values: 'Missing values', 'values.isSecret': 'Secret' },
  z.object({
    values: z.array(variableInput.extend({ name: variableName, isSecret: z.boolean() })).max(limits.importedSecrets),
  }),
);

export type Source =
  | { kind: 'repository'; repositoryUrl: string }
  | { kind: 'image'; image: string; port?: number }
  | { kind: 'compose'; compose: string }
  | { kind: 'none' };

export interface Setup {
  source: Source;
  /** The key of the newest request that rents its server or installs Docker there. */
  serverRequest: string | null;
  /** The key of the newest request that deploys or adopts. */
  releaseRequest: string | null;
  /** That request adopts. One that failed has left its files as the source, and those must not be deployed beside the stack. */
  adopts: boolean;
  /** For the path's next request. Every window reads the same one, so two that send it make one request. */
  nextRequestKey: string;
}

export interface MissingValue {
  name: string;
  /** Without it Compose refuses the file. Any other is left empty. */
  required: boolean;
  /** What the Compose file says about it. */
  hint?: string;
  /** What its name suggests. */
  kind: ValueKind;
}

/** A dry run, for a screen. */
export interface Findings {
  missing: MissingValue[];
  /** What stops a deploy, besides the missing values. */
  problem: string | null;
  /** The answers to that, if it is a question. */
  choices: RecipeChoice[];
  /** Null if the problem keeps Hallvi from working it out. */
  release: ReleaseForecast | null;
}

export interface ReleaseForecast {
  commit: string;
  branch: string | null;
  subject: string;
  files: string;
  /** The image is null for a service that is built. */
  services: Pick<ServiceItem, 'name' | 'role' | 'image'>[];
  endpoints: MainEndpoint[];
  /** The source is null where nothing is known to keep the data. */
  data: { service: string; path: string; source: string | null }[];
  risks: Risk[];
  notes: { label: string; value: string }[];
}
