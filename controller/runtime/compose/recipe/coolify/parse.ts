/** Tells a template of Coolify's from a plain Compose file, and reads its YAML as Coolify does. */
import { type Document, isAlias, isScalar, isSeq, visit } from 'yaml';
import { decodeSaved } from '../../../../contract/text.ts';
import { isBackingImage } from '../../stack/roles.ts';
import { parseDocuments } from '../reader/documents.ts';
import { asList, asMapping, asPairs, asText, isMapping, type Mapping } from '../reader/values.ts';

export interface ParsedTemplate {
  content: Mapping;
  services: Record<string, Mapping>;
  /** It has the heading of one in Coolify's catalogue. */
  isListed: boolean;
  /** From the comment `# port:` in that heading. */
  port: number | undefined;
}

/** `SERVICE_URL_SHOP_3000` is the address named SHOP, on port 3000. */
export const addressVariable = /^SERVICE_(URL|FQDN)_([\w-]+?)(?:_(\d{1,5}))?$/;
/** The keys that Coolify adds to a mount. */
export const mountKeys = ['content', 'isDirectory', 'is_directory'];

/** Undefined for a plain Compose file. `wasTemplate` is true if the last release read it as a template. */
export function parseTemplate(file: string, bytes: Buffer, wasTemplate: boolean): ParsedTemplate | undefined {
  const documents = parseDocuments(file, bytes, asCoolifyReads);
  const [{ content = {} } = {}] = documents;
  const entries = Object.entries(asMapping(content.services)).map(([name, it]) => [name, asMapping(it)] as const);
  const heading = /^(?:[ \t]*(?:#.*)?[\r\n])*/.exec(decodeSaved(bytes).slice(0, 5_000))?.[0] ?? '';
  const isListed = /^# *documentation:/m.test(heading) && /^# *slogan:/m.test(heading);
  if (documents.length > 1 || !(isListed || entries.some(([, service]) => needsCoolify(service, wasTemplate))))
    return undefined;
  const port = Number(/^# *port: *(\d{1,5})\b/m.exec(heading)?.[1]);
  return { content, services: Object.fromEntries(entries), isListed, port: port && port < 65_536 ? port : undefined };
}

/** A setting that is only named like one of Coolify's, such as `SERVICE_URL_AUTH=http://auth`, is no sign. */
function needsCoolify(service: Mapping, wasTemplate: boolean): boolean {
  const settings = asPairs(service.environment);
  const uses = (kinds: string) =>
    settings.some(([, value]) => new RegExp(`\\$\\{?SERVICE_(${kinds})_\\w+(?![\\w:?-])`).test(value ?? ''));
  // SERVICE_PASSWORD_SMTP may be the owner's own name for a password that someone else gave out.
  const choosesPassword = wasTemplate || isBackingImage(asText(service.image)) || uses('URL|FQDN');
  return (
    'exclude_from_hc' in service ||
    asList(service.volumes).some((mount) => isMapping(mount) && mountKeys.some((key) => key in mount)) ||
    settings.some(([name, value]) => addressVariable.test(name) && (!value || value.startsWith('/'))) ||
    uses('PASSWORD_(32|64|128)|PASSWORDWITHSYMBOLS|(REAL)?BASE64|HEX_(32|64|128)') ||
    (choosesPassword && uses('PASSWORD'))
  );
}

/** Coolify's parser lets `<<` take in a list. Numbers that JSON would round stay as they are written. */
function asCoolifyReads(document: Document): void {
  visit(document, {
    Map(_key, map) {
      const [first, ...rest] = map.items;
      const isMerge = isScalar(first?.key) && first.key.source === '<<';
      const list = isMerge && isAlias(first.value) && first.value.resolve(document);
      if (!isSeq(list)) return undefined;
      const more = rest.map(({ key, value }) =>
        isScalar(value) && value.source ? `${key}=${value.source}` : `${key}`,
      );
      return document.createNode([...list.toJS(document), ...more]);
    },
    Scalar(_key, scalar) {
      if (typeof scalar.value === 'number' && Math.abs(scalar.value) > Number.MAX_SAFE_INTEGER)
        scalar.value = scalar.source;
    },
  });
}
