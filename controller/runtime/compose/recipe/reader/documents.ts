/** The YAML documents of one Compose file, with anchors and merge keys resolved. */

import { isUtf8 } from 'node:buffer';
import {
  type Document,
  isAlias,
  isCollection,
  isPair,
  type Node,
  parseAllDocuments,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { messageOf, Refusal } from '../../../../contract/refusal.ts';
import { decodeSaved, encodingOf } from '../../../../contract/text.ts';
import { asMapping, isMapping, type Mapping } from './values.ts';
import { findYamlStraySpace } from './yaml-spaces.ts';

export interface ComposeDocument {
  content: Mapping;
  /** False for a list or a single value, whose `content` is empty. */
  isMapping: boolean;
  /** The paths tagged `!reset` or `!override`. What earlier files have there is dropped before this one is merged. */
  replaced: string[][];
}

const mark = '!replaced ';
const deepest = 100;

/** Compose also takes CR line ends, and UTF-16 that is marked. `adjust` may change a document before it is read. */
export function parseDocuments(file: string, bytes: Buffer, adjust?: (document: Document) => void): ComposeDocument[] {
  const isReadable = encodingOf(bytes) === 'utf-8' ? isUtf8(bytes) : !bytes.subarray(0, 2).includes(0);
  if (!isReadable)
    throw new Refusal(400, `${file} is saved in an encoding that Compose cannot read. Commit it as UTF-8.`);
  const text = decodeSaved(bytes).replace(/\r\n?/g, '\n');
  try {
    return parseYaml(text).map((document) => {
      adjust?.(document);
      markTags(document);
      const replaced: string[][] = [];
      const value = unmarked(document.toJS({ maxAliasCount: 10_000 }), [], replaced) ?? {};
      return { content: asMapping(value), isMapping: isMapping(value), replaced };
    });
  } catch (error) {
    throw new Refusal(400, `${file} is not valid YAML. ${messageOf(error).split('\n')[0]?.replace(/:$/, '.')}`);
  }
}

/** Throws the first mistake. The first line of its message says what and where. */
export function parseYaml(text: string): Document.Parsed[] {
  const documents = [...parseAllDocuments(text, { merge: true, logLevel: 'error' })];
  const space = findYamlStraySpace(text, documents);
  if (space) throw new Error(`Its ${space}. Type that space again, or remove it.`);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw error;
  return documents;
}

/**
 * Drops what is tagged `!reset`, and leaves a key such as "!replaced ports" beside each tagged one. That outlasts
 * aliases and merge keys, which tags do not.
 */
function markTags(document: Document): void {
  const anchors = new Map<string, Node>();
  const tagged: [YAMLMap | YAMLSeq, item: unknown, tag: string][] = [];
  visit(document, {
    Node(key, node, path) {
      if (node.anchor) anchors.set(node.anchor, node);
      const { tag = '' } = (isAlias(node) ? anchors.get(node.source) : node) ?? {};
      const [parent, item] = key === 'value' ? path.slice(-2) : [path.at(-1), node];
      if (isCollection(parent) && (tag === '!reset' || tag === '!override')) tagged.push([parent, item, tag]);
    },
  });
  for (const [parent, item, tag] of tagged) {
    const items: unknown[] = parent.items;
    if (tag === '!reset') items.splice(items.indexOf(item), 1);
    if (isPair(item)) items.push(document.createPair(`${mark}${item.key}`, null));
  }
}

/** Moves those marks into `replaced`. */
function unmarked(value: unknown, path: string[], replaced: string[][]): unknown {
  if (path.length > deepest) throw new Error('An anchor contains itself.');
  const inner = (each: unknown, key: string | number) => unmarked(each, [...path, String(key)], replaced);
  if (Array.isArray(value)) return value.map(inner);
  if (!isMapping(value)) return value;
  const entries = Object.entries(value).flatMap(([key, each]) => {
    if (!key.startsWith(mark)) return [[key, inner(each, key)]];
    replaced.push([...path, key.slice(mark.length)]);
    return [];
  });
  return Object.fromEntries(entries);
}
