/** The Compose files that Hallvi keeps for an application with no repository. */
import { type Document, isScalar, parseAllDocuments, stringify, visit } from 'yaml';
import { Refusal } from '../../../contract/refusal.ts';
import { parseDocuments } from './reader/documents.ts';

export interface KeptFile {
  path: string;
  content: string;
}

export const keptComposeFile = 'compose.yaml';

export function composeForImage(image: string, port: number | undefined): string {
  return stringify({ services: { web: { image, ...(port && { expose: [port] }) } } });
}

export function documentsOf({ path, content }: KeptFile): Document.Parsed[] {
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
  const documents = parseDocuments(file.path, Buffer.from(file.content));
  if (!documents.some(({ content }) => 'services' in content || 'include' in content))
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
