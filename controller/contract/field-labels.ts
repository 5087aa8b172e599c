/** What the owner's forms call each field of a route or a command. An error about a field uses the same words. */
import type { z } from 'zod';

/** By the field's name, or by its path where that calls for other words. */
export const fieldLabels = {
  // In many inputs
  address: 'Address',
  ask: 'Reason to ask',
  body: 'Body',
  command: 'Command',
  content: 'Its text',
  host: 'Server',
  intent: 'Intent',
  kind: 'Kind',
  message: 'Message',
  mode: 'Mode',
  name: 'Name',
  note: 'Note',
  passphrase: 'Passphrase',
  password: 'Password',
  path: 'Path',
  port: 'Port',
  reason: 'Reason',
  secret: 'Secret',
  service: 'Service',
  state: 'State',
  status: 'Status',
  text: 'Text',
  timeoutSeconds: 'Time limit',
  token: 'Access token',
  url: 'Address',
  user: 'User',
  value: 'Value',

  // Applications and servers
  allowance: 'Allowance a month',
  bypassSeconds: 'Seconds of Bypass',
  checkIntervalSeconds: 'Seconds between checks',
  compose: 'Compose file',
  'host.kind': 'Where it runs',
  hostKeyFingerprint: 'Host key',
  identityFile: 'Key file',
  image: 'Image',
  investigateIncidents: 'Investigate incidents',
  keyPassphrase: 'Key passphrase',
  location: 'Location',
  permissionMode: 'Mode',
  privateAddress: 'Private address',
  releasesAsk: 'Releases always ask',
  replicas: 'Replicas',
  repositoryUrl: 'Repository',
  server: 'Server',
  serverId: 'Server',
  serverType: 'Server type',

  // Requests and approvals
  approved: 'Approved',
  delivery: 'Delivery',
  images: 'Images',
  input: 'Input',
  known: 'Known revision',
  origin: 'Origin',
  remember: 'Always allow',
  requestKey: 'Request key',
  turns: 'Turns',
  wait: 'Seconds to wait',

  // Releases
  acceptDataLoss: 'Accepted loss of data',
  branch: 'Branch',
  checkout: 'Local checkout',
  deleteData: 'Its data',
  from: 'From',
  intervalSeconds: 'Seconds between checks of the branch',
  noCopy: 'With no backup',
  paused: 'Paused',
  project: 'Compose project',
  ref: 'Branch, tag or commit',
  registry: 'Registry',
  release: 'Release',
  withoutBackup: 'With no backup',

  // The recipe and schedules
  buildSecrets: 'Build secrets, with no Dockerfile',
  composeFiles: 'Compose files',
  createVolumes: 'Volumes to create',
  cron: 'When',
  dataFolders: 'Data folders, with no Dockerfile',
  dockerfile: 'Or a Dockerfile alone',
  endpoints: 'Further endpoints',
  environmentFor: 'Services that get every variable',
  files: 'Files',
  folder: 'Folder in the repository',
  guard: 'Guard',
  'guard.rollback': 'The guard rolls back',
  'guard.seconds': 'Seconds that the guard watches',
  healthPath: 'Health path',
  healthSeconds: 'Seconds to become healthy',
  http: 'It answers HTTP',
  isolate: 'Isolate',
  jobs: 'Services that run once',
  migrate: 'Migration command',
  profiles: 'Profiles',
  publicPorts: 'Ports open to the internet',
  rehearse: 'Rehearse each release',
  schedules: 'Scheduled jobs',
  scrub: 'Scrub command, for copied data',
  'scrub.command': 'Scrub command, for copied data',
  'scrub.service': 'The service that runs it',
  secrets: 'Secrets',
  start: 'Start command, with no Dockerfile',
  timezone: 'Time zone',

  // Variables and secrets
  allowed: 'Allowed in previews',
  base64: 'The file',
  bytes: 'Bytes',
  choices: 'Names in the file',
  expand: 'Fill in its variables',
  setting: 'Setting',

  // Projects and previews
  data: 'With data',
  dataConsent: 'Consent to copy data',
  diskMegabytes: 'Disk of each, in MB',
  environment: 'Environment',
  hours: 'Lifetime, in hours',
  memoryMegabytes: 'Memory of each, in MB',
  previews: 'Settings for previews',
  'previews.count': 'Previews at a time',
  'previews.mode': 'Loosest mode',
  pullRequests: 'Pull requests',
  routeOut: 'Access to the internet',
  with: 'Project',

  // Backups
  atHour: 'Counted from (hour, UTC)',
  beforeCommands: 'Back up before Pi runs a command that may change data',
  beforeMigrations: 'Back up before a release that migrates',
  bootInDrills: 'Start the application in a drill, where it has no network',
  copy: 'Backup',
  destination: 'Destination',
  drillEveryDays: 'Days between drills',
  dump: 'Dump commands',
  everyHours: 'Hours between backups',
  exclude: 'What is left out',
  keepDaily: 'Daily backups kept',
  keepMonthly: 'Monthly backups kept',
  keepWeekly: 'Weekly backups kept',
  keyId: 'Access key',
  region: 'Region',
  stop: 'Services to stop',

  // Domains
  acmeDirectory: 'ACME directory',
  domain: 'Domain',
  domains: 'Domains',
  endpoint: 'Leads to',
  redirect: 'Redirect to',
  resolvers: 'DNS resolvers',
  rootCertificates: 'Root certificates',
  snippet: 'Caddy directives',
  stripPath: 'Strip the path',
  through: 'How it is added',

  // Logs, history, traffic and terminals
  before: 'Before',
  client: 'Database client',
  columns: 'Columns',
  count: 'Count',
  format: 'Format',
  lines: 'Lines',
  range: 'Range',
  rows: 'Rows',
  search: 'Search',
  since: 'Since',
  span: 'Time span',
  target: 'Where it opens',
  topic: 'Topic',

  // Settings
  agentAccess: 'Their access',
  allowHttp: 'Allow plain HTTP',
  apiKey: 'API key',
  baseUrl: 'Base URL',
  contextWindow: 'Context size in tokens',
  heartbeatUrl: 'Heartbeat address',
  link: 'Sign-in link',
  model: 'Model',
  notifications: 'Notifications',
  'notifications.trouble': 'Notifications of trouble',
  'notifications.waiting': 'Notifications of what waits for you',
  provider: 'Provider',
  replace: 'Replace',
  startAtLogin: 'Start at login',
  ticket: 'Sign-in ticket',

  // Handoffs
  agent: 'Agent',
  machineId: 'Machine',
  to: 'To',
  'to.folder': 'Folder',
  verdict: 'Verdict',

  // Commands and HTTP requests
  asRoot: 'As root',
  headers: 'Headers',
  method: 'Method',
} as const;

type Labels = Record<string, string | undefined>;

const ownLabels = new WeakMap<z.ZodType, Labels>();

/** For a schema whose form has other words for some fields. The name '' stands for a schema that is one value. */
export function labelled<Schema extends z.ZodType>(labels: Labels, schema: Schema): Schema {
  ownLabels.set(schema, labels);
  return schema;
}

/** `names` is the field's path, without the positions in lists. */
export function labelOf(schema: z.ZodType, names: string[]): string | undefined {
  const find = (labels: Labels, name: string) => (Object.hasOwn(labels, name) ? labels[name] : undefined);
  const path = names.join('.');
  return find(ownLabels.get(schema) ?? {}, path) ?? find(fieldLabels, path) ?? find(fieldLabels, names.at(-1) ?? '');
}
