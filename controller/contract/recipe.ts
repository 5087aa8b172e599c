import { z } from 'zod';
import { domainInput } from './domains.ts';
import { labelled } from './field-labels.ts';
import { guardInput } from './guard.ts';
import { fileText, secretName } from './inputs.ts';
import { limits } from './limits.ts';
import { scheduleInput } from './schedules.ts';

const repositoryPath = z
  .string()
  .trim()
  .max(300)
  .transform((path) => path.replace(/^(\.\/)+/, ''))
  .refine(
    (path) => !/\p{Cc}/u.test(path) && path.split('/').every((part) => !['', '.', '..'].includes(part)),
    'Give a path inside the repository, such as deploy/compose.yaml',
  );

const name = z
  .string()
  .trim()
  .regex(/^\w[\w.-]{0,62}$/, 'Use the name as the Compose file spells it');
const port = z.int('Give a port number from 1 to 65535').min(1).max(65_535);
const text = (longest: number) =>
  z
    .string()
    .max(longest)
    .refine((value) => !value.includes('\0'), 'It holds a NUL character');

const command = text(2_000).trim().min(1);

/** How to run an application. What it leaves out is inferred from each commit. The descriptions are for Pi. */
const recipeFields = z
  .strictObject({
    folder: z
      .string()
      .transform((path) => path.trim().replace(/^\/+|\/+$/g, ''))
      .pipe(repositoryPath)
      .describe(
        'In a monorepo, the folder of this application, such as apps/web. Its Compose file or Dockerfile is looked for there. Other paths in the recipe still start at the top.',
      ),
    composeFiles: z
      .array(repositoryPath)
      .min(1)
      .max(5)
      .describe('Compose files to merge, in order. Default: the one at the top of the repository.'),
    dockerfile: repositoryPath.describe(
      'Run this Dockerfile alone, as the service "web", and ignore Compose files. It is built from "folder", or else the top of the repository.',
    ),
    start: command.describe(
      "For a Dockerfile that Hallvi generates: the shell command that starts the server on $PORT. Default: the Procfile's, or the framework's usual one.",
    ),
    dataFolders: z
      .array(
        z
          .string()
          .trim()
          .regex(/^(?!.*\.\.)\/?(\.\/)?\.?\w[\w ./-]{0,200}$/, 'Give a folder, such as data or /var/data'),
      )
      .max(20)
      .describe(
        'For a Dockerfile that Hallvi generates: the folders that the application writes its data to. Each is kept in a volume.',
      ),
    buildSecrets: z
      .array(secretName)
      .max(50)
      .describe(
        'For a Dockerfile that Hallvi generates: the secrets that installing and building need in their environment. Default: those that .npmrc or requirements.txt name.',
      ),
    service: name.describe('The Compose service that answers visitors over HTTP.'),
    port: port.describe('The port that it listens on inside its container, on 0.0.0.0. Default: the one it exposes.'),
    http: z
      .boolean()
      .describe(
        'False for an application that answers no HTTP, such as a bot or a game server. "service" is then its main one, which must stay up and is never run twice.',
      ),
    endpoints: z
      .array(z.strictObject({ service: name, port }))
      .max(20)
      .describe('Further services or ports that answer HTTP. Each gets a private link, and can be published.'),
    host: domainInput.describe(
      'The Host that the health probe and the private link send, for an application that refuses any other. Default: the probe sends its first domain.',
    ),
    healthPath: z
      .string()
      .trim()
      .regex(/^\/[!-~]{0,300}$/, 'Start it with a slash, as in /health')
      .describe('Must answer 2xx or 3xx before a release takes traffic. Default: any answer below 500 from "/".'),
    healthSeconds: z
      .int()
      .min(1)
      .max(1_800)
      .describe('How long a service may take to become healthy. Default: 90, after its health check’s start period.'),
    migrate: command.describe(
      'A shell command run once a release, in the new image of the web service, before that starts.',
    ),
    secrets: z
      .array(secretName)
      .max(500)
      .describe(
        "Default: all of the application's secrets. They become the web service's environment, and fill in the Compose file's variables and .env.",
      ),
    environmentFor: z
      .array(name)
      .max(50)
      .describe('The services that get every variable and secret. Default: the web service and those that are built.'),
    createVolumes: z
      .array(z.string().regex(/^\w[\w.-]{0,254}$/, 'Give the name of a Docker volume'))
      .max(100)
      .describe('External volumes to make on a server that lacks them.'),
    profiles: z.array(name).max(20).describe('Compose profiles to turn on.'),
    jobs: z
      .array(name)
      .max(20)
      .describe('Services that must run to their end first. Default: those named like migrate, init, setup or seed.'),
    publicPorts: z
      .array(port)
      .max(50)
      .describe(
        'Ports that the Compose file publishes and that the whole internet may reach. Only if the owner asked. All others go to loopback.',
      ),
    schedules: z
      .array(scheduleInput)
      .max(limits.schedules)
      .describe('Jobs that the server runs in the release, also while Hallvi is off.'),
    guard: guardInput.describe(
      'After a switch, the server compares the release’s errors and restarts with the old one’s.',
    ),
    isolate: z
      .boolean()
      .describe(
        'For a second copy such as staging: give it volumes and networks of its own, in place of named or external ones and of the server’s folders. Only the owner can turn it off.',
      ),
    scrub: z
      .union([command, z.strictObject({ command, service: name })])
      .describe(
        'A shell command that takes personal data out of a backup before it fills a preview or staging. It runs in the web service, or the one named.',
      ),
    rehearse: z.boolean().describe('Try each release on the newest backup first, and stop if that fails.'),
    files: z
      .array(z.strictObject({ path: repositoryPath, content: fileText }))
      .max(10)
      .describe(
        'Laid over each commit before it is built, such as a Dockerfile or compose.yaml that the repository lacks. The repository itself is not changed. With no repository, these files are the whole application, and leaving this field out keeps them. Never put a secret in one.',
      ),
  })
  .partial()
  .refine((recipe) => !(recipe.composeFiles && recipe.dockerfile), 'Give "composeFiles" or "dockerfile", not both.')
  .refine(
    ({ http, port, healthPath, host, endpoints }) =>
      http !== false || !(port || healthPath || host || endpoints?.length),
    'With "http" set to false there is no port, health path, host or endpoint. Leave those out.',
  );

export const recipeInput = labelled(
  { service: 'Web service', port: 'Its port in the container', host: 'The Host that it insists on' },
  recipeFields,
);

export type Recipe = z.output<typeof recipeInput>;

export const scrubOf = ({ scrub }: Recipe): { command: string; service?: string } | undefined =>
  typeof scrub === 'string' ? { command: scrub } : scrub;
