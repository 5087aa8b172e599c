/** What the owner routes answer about releases. A release is a commit and a recipe; a deployment starts one. */
import type { GuardReport } from './guard.ts';
import type { Recipe } from './recipe.ts';

export const migrationWarning = 'Migrations are not undone, so the older code meets the data as it is now.';

/** What servers answer to a Host that they do not serve, however well or ill they are. */
export const mayRefuseHost = (status: number): boolean => status === 400 || status === 421;
export const hostAdvice =
  'That answer may only mean that it refuses this Host. Set “host” or a health path in the recipe.';

export type DeploymentKind = 'deploy' | 'rollback' | 'restart';

/** `live` says that it took traffic, not that it still has it. */
export type DeploymentResult = 'live' | 'failed' | 'stopped' | 'unknown';

export interface DeploymentItem {
  id: string;
  kind: DeploymentKind;
  release: number;
  commit: string;
  branch: string | null;
  subject: string;
  /** Set if it has no repository. Its `commit` is then the hash of the files that Hallvi kept. */
  source?: 'files';
  /** Its commit had not been pushed when it was deployed. */
  fromCheckout?: true;
  /** An automatic deployment that was refused before it began. It has no release, so `release` is 0. */
  refused?: true;
  /** A rollback that the server made by itself. */
  byGuard?: true;
  guard?: GuardReport;
  /** `interrupted` while its conversation waits for Continue. */
  status: DeploymentResult | 'running' | 'interrupted';
  current: boolean;
  canRollBackTo: boolean;
  startedAt: string;
  finishedAt: string | null;
}

export interface DeploymentStep {
  name: string;
  /** `open` is a step whose end was not seen. */
  status: 'done' | 'failed' | 'stopped' | 'open';
  seconds: number | null;
  output: string;
}

export interface DeploymentDetail {
  summary: string | null;
  steps: DeploymentStep[];
}

/** The port is null if only the image knows it. */
export interface MainEndpoint {
  service: string;
  port: number | null;
}

export interface RecipeSaved {
  /** The secrets that were made of passwords in a kept Compose file, which now names them. */
  movedToSecrets?: string[];
  /** Of what looks like a secret, and stayed in a file. */
  warnings?: string[];
}

/** A service and port that answers HTTP. */
export interface Endpoint {
  service: string;
  port: number;
}

export const endpointName = ({ service, port }: Endpoint): string => `${service}:${port}`;

export interface EndpointLink extends Endpoint {
  url: string;
  problem: string | null;
}

/** One answer to what Hallvi could not infer. Picking it adds its fields to the saved recipe. */
export interface RecipeChoice {
  label: string;
  recipe: Recipe;
}

export interface Deployments {
  current: DeploymentItem | null;
  /** The release that a plain /rollback would start. */
  rollsBackTo: number | null;
  link: { url: string; problem: string | null } | null;
  /** The private links of the running release's further endpoints. */
  endpoints: EndpointLink[];
  recipe: Recipe;
  /** Why the last request's deployment could not even begin, if that is how it ended. */
  refusal: string | null;
  /** The possible answers, if that refusal is a question. */
  choices: RecipeChoice[];
  /** The data that the newest deployment would have lost, if that is why it stopped. */
  dataAtRisk: { text: string; advice: string }[];
  /** Newest first. */
  history: DeploymentItem[];
  hasEarlier: boolean;
}

export interface Replica {
  /** Its server's id in the cluster, and that server's name. Null while it has none. */
  node: string | null;
  server: string | null;
  state: string;
  restarts: number;
  startedAt: string | null;
}

export interface ServiceItem {
  name: string;
  /** `backing` is a database, cache or queue. */
  role: 'web' | 'process' | 'backing' | 'job';
  image: string | null;
  /** Docker's word, `missing` when it has no container, or `unknown` when its cluster does not say. */
  state: string;
  health: string | null;
  exitCode: number | null;
  /** Only with several containers. The other fields are then of one that is down, if any is. */
  replicas?: number;
  /** Each of them, if they are spread over a cluster. */
  instances?: Replica[];
  restarts: number;
  restartsByItself: boolean;
  startedAt: string | null;
  ports: { address: string; port: number; target: string }[];
  mounts: { source: string; target: string; writable: boolean }[];
}

/** A service that ends well is not down, unless it is meant to stay up. */
export function isDown({
  role,
  state,
  health,
  exitCode,
  restartsByItself,
}: Pick<ServiceItem, 'role' | 'state' | 'health' | 'exitCode' | 'restartsByItself'>): boolean {
  if (role === 'job' || state === 'unknown') return false;
  return state === 'running' ? health === 'unhealthy' : exitCode !== 0 || restartsByItself;
}

/** One word for a service that is down, such as "unhealthy" or "exited". */
export const troubleOf = ({ state, health }: Pick<ServiceItem, 'state' | 'health'>): string | null =>
  state === 'running' ? health : state;

/** The running release's services, as last seen on the server. */
export interface ObservedServices {
  services: ServiceItem[];
  observedAt: string | null;
  /** Why they could not be inspected just now. */
  problem: string | null;
}

/** Data that is in a container itself and in no mount, so that it goes when the container does. */
export interface UnkeptData {
  service: string;
  /** Such as "a PostgreSQL database". */
  what: string;
  path: string;
}
