/** The bodies that routes accept. Input is parsed here, once; code further in trusts the types. */

import { z } from 'zod';
import { uuidPattern } from './addresses.ts';
import { labelled } from './field-labels.ts';
import { limits } from './limits.ts';
import { modelProviders } from './model.ts';
import { refusals } from './refusal.ts';
import { head, normalizeMessage } from './text.ts';
import { permissionModes } from './wire.ts';

export { parseInput } from './invalid-input.ts';

/** Empty form fields mean "not given". */
export function optional<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess(
    (value) => (value === null || (typeof value === 'string' && !value.trim()) ? undefined : value),
    schema.optional(),
  );
}

export const oneLine = (longest: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(longest)
    .regex(/^\P{Cc}*$/u, 'Write it on one line');

export const webAddress = z
  .string()
  .trim()
  .max(2_000)
  .refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), 'Give a full http:// or https:// address')
  .refine((text) => !/^https?:\/\/[^/]*@/i.test(text), 'Leave the user name and password out of the address');

const message = z
  .string()
  .transform((text) => normalizeMessage(text).toWellFormed())
  .refine((text) => text.length > 0, 'Write a message first.')
  .refine((text) => [...text].length <= limits.messageCharacters, refusals.tooLong)
  .refine(
    (text) => !text.includes('\0'),
    'The message holds a NUL character. Save it as UTF-8 text and send it again.',
  );

const requestFields = {
  requestKey: z.string().toLowerCase().regex(uuidPattern, 'The request key must be a UUID.'),
  delivery: z.enum(['next', 'steer']).default('next'),
  images: z.array(z.unknown()).max(0, 'Hallvi takes text only. Send the request without images.').optional(),
};

export const messageInput = z.object({ message, ...requestFields });

/** A request is a message, or a command with typed input. */
const request = z
  .object({
    message: message.optional(),
    command: z.string().optional(),
    input: z.record(z.string(), z.unknown()).optional(),
    ...requestFields,
  })
  .refine(({ message, command }) => message !== undefined || command !== undefined, '"message" is required.')
  .refine(
    ({ message, command }) => message === undefined || command === undefined,
    'Send "message" or "command", not both.',
  );

/**
 * A field beside "command" that belongs in "input" would be dropped, and the command would do its default. Beside
 * "message", unknown fields are ignored, as released.
 */
function refusingStrayFields<Schema extends z.ZodObject>(schema: Schema) {
  return z.preprocess((body: z.input<Schema>, context) => {
    const fields = Object.keys(Object(body));
    const stray = fields.find((field) => !Object.hasOwn(schema.shape, field));
    if (stray !== undefined && fields.includes('command') && !fields.includes('message'))
      context.addIssue(`A request has no field "${head(stray, 60)}". Put the command's own fields in "input".`);
    return body;
  }, schema);
}

export const requestInput = refusingStrayFields(request);
export const agentRequestInput = refusingStrayFields(
  request.safeExtend({ origin: z.enum(['cli', 'mcp']).default('cli') }),
);

/** Neither a name nor a user may start with a dash, which ssh would read as an option. */
export const sshDestinationInput = z.object({
  address: z
    .string()
    .trim()
    // Providers show a server's IPv6 network; the server itself is its first address.
    .transform((text) => text.replace(/^\[(.*)\]$/, '$1').replace(/::\/64$/, '::1'))
    .refine(
      (text) => /^\w[\w.-]{0,252}$/.test(text) || z.ipv6().safeParse(text).success,
      'Give the server as a host name, an IP address or a name from your SSH config, with the user and port in their own fields.',
    ),
  port: optional(z.int().min(1).max(65_535)),
  user: optional(
    z
      .string()
      .trim()
      .regex(/^\w[\w.@-]{0,63}$/, 'Use letters, digits, dots, dashes and underscores'),
  ),
  identityFile: optional(oneLine(1_000)),
  keyPassphrase: optional(z.string().max(1_000)),
});
export type SshDestinationInput = z.output<typeof sshDestinationInput>;

export const hostInput = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('local') }),
  sshDestinationInput.extend({
    kind: z.literal('ssh'),
    hostKeyFingerprint: z
      .string()
      .transform((text) => /SHA256:[A-Za-z0-9+/]{43}(?![A-Za-z0-9+/])/.exec(text)?.[0] ?? '')
      .refine(Boolean, 'Give the host key fingerprint as ssh-keygen -l prints it, starting with SHA256:.'),
  }),
]);
export type HostInput = z.output<typeof hostInput>;

const applicationName = oneLine(80).transform((name) => name.normalize());
const repositoryUrl = oneLine(2_000).refine(
  // A token is often pasted in the place of the user name, and is longer than one.
  (text) => !/:\/\/[^/@]*:[^/@]*@|https?:\/\/[^/@]{26,}@/i.test(text),
  'Leave the password or token out of the repository address. A token goes in the application’s Settings, under Variables.',
);

const intervalAdvice = `Give the seconds between checks as a whole number from 1 to ${limits.longestCheckIntervalSeconds}.`;
const checkIntervalSeconds = z.int(intervalAdvice).min(1).max(limits.longestCheckIntervalSeconds);

const imageName = oneLine(400)
  .transform((text) => text.replace(/^docker (image )?pull +/, ''))
  .refine(
    (text) => /^([\w.-]+(:\d+)?\/)?[a-z\d][a-z\d._/-]*(:\w[\w.-]{0,127})?(@sha256:[\da-f]{64})?$/.test(text),
    'Give the image as Docker names it, such as nginx:1.27 or ghcr.io/you/shop:main.',
  );

/** A file that a recipe keeps. */
export const fileText = z
  .string()
  .max(50_000, 'A file may have up to 50,000 characters. Commit a longer one to a repository')
  .refine((value) => !value.includes('\0'), 'It holds a NUL character');

export const newApplicationInput = labelled(
  { port: 'Its HTTP port' },
  z
    .object({
      name: applicationName,
      repositoryUrl: optional(repositoryUrl),
      image: optional(imageName),
      /** Where the image answers HTTP. */
      port: optional(z.int('Give a port number from 1 to 65535').min(1).max(65_535)),
      /** The text of a Compose file. */
      compose: optional(fileText),
      permissionMode: z.enum(permissionModes).default('pi-decides'),
      host: optional(hostInput),
      checkIntervalSeconds: optional(checkIntervalSeconds),
    })
    .refine(
      ({ repositoryUrl, image, compose }) => [repositoryUrl, image, compose].filter(Boolean).length < 2,
      'Give only one of "repositoryUrl", "image" and "compose".',
    )
    .refine(({ image, port }) => image || !port, 'A "port" goes with an "image". Otherwise set it in the recipe.'),
);

export const applicationChangeInput = z
  .strictObject({
    name: applicationName,
    repositoryUrl: repositoryUrl.nullable(),
    permissionMode: z.enum(permissionModes),
    bypassSeconds: z
      .int()
      .min(1)
      .max(31 * 86_400),
    address: webAddress.nullable(),
    host: hostInput,
    checkIntervalSeconds,
    investigateIncidents: z.boolean(),
    releasesAsk: z.boolean(),
  })
  .partial()
  .refine(
    (change) => change.bypassSeconds === undefined || change.permissionMode === 'bypass',
    'Give "bypassSeconds" together with the permission mode "bypass".',
  );

export const decisionInput = z.object({
  approved: z.boolean(),
  note: optional(z.string().trim().max(2_000)),
  /** With an approval: lets this exact command run unasked from now on. */
  remember: z.boolean().optional(),
});
export type Decision = z.output<typeof decisionInput>;

export const secretName = z
  .string()
  .regex(
    /^[A-Za-z_]\w{0,127}$/,
    'A secret is named like an environment variable: letters, digits and underscores, not starting with a digit.',
  );

export const secretInput = z.object({
  value: z
    .string()
    .max(limits.secretCharacters)
    .refine((value) => !value.includes('\0'), 'A value cannot hold a NUL character. Encode it as base64 first.'),
});

export const modelInput = z
  .object({
    provider: z.enum(modelProviders),
    model: oneLine(200),
    baseUrl: optional(webAddress.transform((url) => url.replace(/(\/chat\/completions)?\/*$/, ''))),
    apiKey: optional(
      z
        .string()
        .trim()
        .regex(/^[!-~]{1,4000}$/, 'The API key holds a space or an unusual character. Copy it again.'),
    ),
    contextWindow: optional(z.int().min(4_000).max(10_000_000)),
  })
  .refine(
    (input) => input.provider !== 'openai-compatible' || input.baseUrl,
    'Give the base URL of the model server, such as http://127.0.0.1:11434/v1.',
  );
export type ModelInput = z.output<typeof modelInput>;

export const newPassphrase = labelled(
  { '': 'Passphrase' },
  z
    .string()
    .max(1_000)
    .min(limits.passphraseCharacters, `Choose a passphrase of at least ${limits.passphraseCharacters} characters.`),
);

export const sessionInput = z.object({
  passphrase: z.string().max(1_000).optional(),
  link: z.string().max(200).optional(),
  ticket: z.string().max(200).optional(),
});
