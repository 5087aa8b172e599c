/** What a template of Coolify's means for a release: its values, its endpoints and their addresses. */
import { dirname, join } from 'node:path/posix';
import type { Endpoint, MainEndpoint } from '../../../../contract/releases.ts';
import { envFileValues } from '../../../../vault/env-file.ts';
import type { Template } from '../../release.ts';
import { addFiles, readCommitFile } from '../commit-files.ts';
import type { Reading } from '../reader/read.ts';
import { likelyPorts } from '../web/ports.ts';
import type { ServiceFacts } from '../web/services.ts';
import { apiName } from '../web/signs.ts';
import { isGenerated, withSigningKey } from './generate.ts';
import { addressVariable } from './parse.ts';
import { type Declared, type Translation, translateTemplate } from './translate.ts';

export interface OpenTemplate extends Translation, Pick<Template, 'path' | 'generates'> {
  /** The variables that Hallvi fills with an address. */
  addressNames: string[];
  /** In place of the values that come only with the release. */
  standIns: Record<string, string>;
}

/** Adds its translation to `folder`. Undefined for a plain Compose file. */
export async function openTemplate(
  folder: string,
  path: string,
  values: Record<string, string>,
  deployed: Template | undefined,
): Promise<OpenTemplate | undefined> {
  const translation = await translateTemplate(folder, path, deployed?.path === path);
  if (!translation) return undefined;
  const { files, used, declared } = translation;
  await addFiles(folder, files);

  const committed = envFileValues((await readCommitFile(folder, join(dirname(path), '.env'))) ?? '');
  const generates = withSigningKey(used.filter(isGenerated)).filter((name) => !(name in values || committed.get(name)));
  const names = declared.flatMap(({ name }) => [`SERVICE_URL_${name}`, `SERVICE_FQDN_${name}`]);
  const addressNames = [...new Set([...names, ...used])].filter(
    (name) => !committed.get(name) && (declaredFor(name, declared) || /^COOLIFY_(URL|FQDN)$/.test(name)),
  );
  const standIns = Object.fromEntries([...generates, ...addressNames].map((name) => [name, 'later']));
  return { ...translation, path, generates, addressNames: addressNames.filter((name) => /^\w+$/.test(name)), standIns };
}

/** In a plain Compose file nothing generates these, and an empty password might let anyone in. */
export function requiringPasswords(reading: Reading): Reading {
  const missing = reading.missing.map((each) =>
    each.name.startsWith('SERVICE_PASSWORD_') ? { ...each, required: true } : each,
  );
  return { ...reading, missing };
}

function declaredFor(variable: string, declared: Declared[]): Declared | undefined {
  const [, , name, port] = addressVariable.exec(variable) ?? [];
  const named = declared.filter((each) => each.name === name);
  return named.find((each) => each.port === Number(port)) ?? named[0];
}

/** With the main one first: that on the port of the template's heading, or else the first that is no API. */
export function declaredEndpoints(
  { declared, port: mainPort }: OpenTemplate,
  services: ServiceFacts[],
): MainEndpoint[] {
  const running = declared.filter(({ service }) => services.some(({ name }) => name === service));
  const onMainPort = running.filter(({ port }) => port && port === mainPort);
  const likeliest = onMainPort.length > 0 ? onMainPort : running;
  const main = likeliest.find(({ service }) => !apiName.test(service)) ?? likeliest[0];
  return [...new Set([main ?? [], running].flat())].map((each) => {
    const facts = services.find(({ name }) => name === each.service) as ServiceFacts;
    const [likely, other] = likelyPorts(facts);
    const port = each.port ?? (each === main ? mainPort : undefined) ?? facts.checked;
    return { service: each.service, port: port ?? (other ? null : (likely ?? null)) };
  });
}

/** `further` has the release's endpoints besides the main one. */
export function completeTemplate(template: OpenTemplate, main: string, further: Endpoint[]): Template {
  const { path, files, generates, addressNames, declared } = template;
  const addresses = addressNames.map((name): Template['addresses'][number] => {
    const wanted = declaredFor(name, declared);
    const endpoint = further.find(
      ({ service, port }) =>
        service === wanted?.service && (port === wanted.port || (service !== main && !wanted.port)),
    );
    return { name, form: /^[A-Z]+_URL/.test(name) ? 'url' : 'host', endpoint };
  });
  return { path, files, generates, addresses };
}

/** What the owner should know of it. `served` has the services that have an endpoint. */
export function templateNotes({ path, composeFile, generates, declared }: OpenTemplate, served: string[]): string[] {
  return [
    `${path} is in Coolify’s format. It runs as ${composeFile}, which Hallvi makes of it.`,
    ...(generates.length > 0 ? [`Hallvi generates and stores ${generates.join(', ')}.`] : []),
    ...declared.flatMap(({ service, path: prefix }) => {
      if (!served.includes(service))
        return `${service} asks for an address and gets none. Add it, with its port, to the recipe’s endpoints.`;
      return prefix ? `${service} expects to be published at the path ${prefix}.` : [];
    }),
  ];
}
