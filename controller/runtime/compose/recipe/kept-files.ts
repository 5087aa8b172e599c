/** The Compose files that Hallvi keeps for an application with no repository. */
import { type Document, isScalar, parseAllDocuments, type Scalar, stringify, visit } from 'yaml';
import { Refusal } from '../../../contract/refusal.ts';

interface KeptFile {
  path: string;
  content: string;
}

/** A `NAME: value` or a `- NAME=value`, whose value takes in no variable. */
export interface Setting {
  name: string;
  value: string;
  /** Where its text is in the file. */
  range: [start: number, end: number];
  /** The text with which it takes its value from a variable. */
  referringTo(variable: string): string;
}

export const keptComposeFile = 'compose.yaml';

export function composeForImage(image: string, port: number | undefined): string {
  return stringify({ services: { web: { image, ...(port && { expose: [port] }) } } });
}

function documentsOf({ path, content }: KeptFile): Document.Parsed[] {
  return /\.ya?ml$/.test(path) ? [...parseAllDocuments(content)] : [];
}

/** Whether Compose accepts them is found out at a deploy, when its variables are known. */
export function refuseBrokenFiles(files: KeptFile[]): void {
  const twin = files.find(({ path }, index) => files.findIndex((other) => other.path === path) < index);
  if (twin) throw new Refusal(400, `Two files are named ${twin.path}. Rename or remove one.`);
  for (const file of files) refuseBrokenCompose(file);
}

function refuseBrokenCompose(file: KeptFile): void {
  if (!/(^|\/)(docker-)?compose\b[^/]*\.ya?ml$/.test(file.path)) return;
  const documents = documentsOf(file);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw new Refusal(400, `${file.path} is not valid YAML. ${error.message.split('\n')[0]?.replace(/:$/, '.')}`);
  if (!documents.some((document) => document.has('services') || document.has('include')))
    throw new Refusal(400, `${file.path} has no "services", so it is no Compose file. Give the whole file.`);
}

/** As they are written. */
export function imagesNamedIn(files: KeptFile[]): string[] {
  const images = new Set<string>();
  for (const document of files.flatMap(documentsOf)) {
    visit(document, {
      Pair(_key, { key, value }) {
        if (isScalar(key) && key.value === 'image' && isScalar(value) && value.value) images.add(String(value.value));
      },
    });
  }
  return [...images];
}

/** Those of a Compose file, in the order in which they are written. */
export function settingsIn(file: KeptFile): Setting[] {
  const settings: Setting[] = [];
  function add(name: unknown, written: string, { range }: Scalar, prefix: string): void {
    if (!range || typeof name !== 'string' || !/^[A-Za-z_][\w.]*$/.test(name)) return;
    if (written.replaceAll('$$', '').includes('$')) return;
    // A block of several lines ends with its line break.
    const end = range[0] + file.content.slice(range[0], range[1]).trimEnd().length;
    const referringTo = (variable: string) => `"${prefix}\${${variable}}"`;
    settings.push({ name, value: written.replaceAll('$$', '$'), range: [range[0], end], referringTo });
  }
  for (const document of documentsOf(file).filter((each) => each.has('services'))) {
    visit(document, {
      Pair(_key, { key, value }) {
        if (!isScalar(key) || !isScalar(value)) return;
        // A file's text is not interpolated by everything that reads it.
        if (key.value !== 'content') add(key.value, value.source ?? '', value, '');
      },
      Scalar(key, item) {
        const [, name, written = ''] = (typeof key === 'number' && /^([\w.]+)=(.*)$/s.exec(item.source ?? '')) || [];
        add(name, written, item, `${name}=`);
      },
    });
  }
  return settings;
}
