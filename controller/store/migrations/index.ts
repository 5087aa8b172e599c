import { conversations } from './001-conversations.ts';
import { branches } from './002-branches.ts';
import { releases } from './003-releases.ts';
import { providers } from './004-providers.ts';
import { watching } from './005-watching.ts';
import { traffic } from './006-traffic.ts';
import { backups } from './007-backups.ts';
import { ledger } from './008-ledger.ts';
import { handoffs } from './009-handoffs.ts';
import { commands } from './010-commands.ts';
import { earlierValues } from './011-earlier-values.ts';
import { variables } from './012-variables.ts';
import { endpoints } from './013-endpoints.ts';
import { servers } from './014-servers.ts';
import { lanes } from './015-lanes.ts';
import { resident } from './016-resident.ts';
import { projects } from './017-projects.ts';
import { clusters } from './018-clusters.ts';
import { modeBeforeBypass } from './019-mode-before-bypass.ts';

/** A file's format version is the number of these it has run. A released migration never changes: add another. */
export const migrations: readonly string[] = [
  conversations,
  branches,
  releases,
  providers,
  watching,
  traffic,
  backups,
  ledger,
  handoffs,
  commands,
  earlierValues,
  variables,
  endpoints,
  servers,
  lanes,
  resident,
  projects,
  clusters,
  modeBeforeBypass,
];
