import type { z } from 'zod';
import type { Command } from '../operator/command.ts';
import { adoptionFeature } from './adoption/index.ts';
import { agentsFeature } from './agents/index.ts';
import { applicationsFeature } from './applications/index.ts';
import { autoDeployFeature } from './auto-deploy/index.ts';
import { backupsFeature } from './backups/index.ts';
import { checksFeature } from './checks/index.ts';
import { connectionsFeature } from './connections/index.ts';
import { conversationsFeature } from './conversations/index.ts';
import { domainsFeature } from './domains/index.ts';
import { exportImportFeature } from './export-import/index.ts';
import { handoffsFeature } from './handoffs/index.ts';
import { hetznerFeature } from './hetzner/index.ts';
import { historyFeature } from './history/index.ts';
import { imagesFeature } from './images/index.ts';
import { logsFeature } from './logs/index.ts';
import { modelFeature } from './model/index.ts';
import { recordsFeature } from './records/index.ts';
import { releasesFeature } from './releases/index.ts';
import { repositoryFeature } from './repository/index.ts';
import { sampleFeature } from './sample/index.ts';
import { secretsFeature } from './secrets/index.ts';
import { serversFeature } from './servers/index.ts';
import { settingsFeature } from './settings/index.ts';
import { terminalFeature } from './terminal/index.ts';
import { trafficFeature } from './traffic/index.ts';
import { variablesFeature } from './variables/index.ts';

const features = [
  serversFeature,
  applicationsFeature,
  conversationsFeature,
  checksFeature,
  logsFeature,
  trafficFeature,
  recordsFeature,
  secretsFeature,
  variablesFeature,
  releasesFeature,
  imagesFeature,
  adoptionFeature,
  autoDeployFeature,
  backupsFeature,
  repositoryFeature,
  handoffsFeature,
  hetznerFeature,
  domainsFeature,
  historyFeature,
  terminalFeature,
  connectionsFeature,
  modelFeature,
  agentsFeature,
  exportImportFeature,
  settingsFeature,
  sampleFeature,
];

export const commands: readonly Command[] = features.flatMap((feature): Command[] => feature.commands);

export const handlers = features.flatMap((feature) => feature.handlers);

type Declared = (typeof features)[number]['commands'][number];

/** The input of each command by its name. The screens import this type, and nothing else of the features. */
export type CommandInputs = { [Each in Declared as Each['name']]: z.input<Each['input']> };
