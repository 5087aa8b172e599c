/** What writing or copying a file does, whichever program does it. */
import { basename, extname } from 'node:path/posix';
import type { Effect, Invocation, Text } from '../invocation.ts';
import { isDataFolder, isInData, resolve, writeTo } from '../paths.ts';
import { codeEffect } from './code.ts';
import { sqlEffect } from './sql.ts';

const emptyDevice = /^\/dev\/(?:null|zero|u?random)$/;
/** A program that is written to a file is read now, since a later command can run it without showing it. */
export function fileWritten(call: Invocation, path: string, content: Text, append: boolean): Effect[] {
  const isEmpty = content.known && content.text.trim() === '';
  const written = writeTo(call.place, path, append ? 'append' : isEmpty ? 'empty' : 'replace');
  if (written === 'reads') return [written];
  const extension = extname(path);
  if (extension === '.sql') return [written, sqlEffect({ ...content, origin: '' })];
  if (/^\.(?:py|[cm]?js|ts|rb|php|pl)$/.test(extension)) return [written, codeEffect(call, content)];
  if (/^(?:\.(?:ba)?sh|)$/.test(extension) || content.text.startsWith('#!')) call.script(content, []);
  return [written];
}

/** The last operand may be a file or a folder, so both readings are judged. */
export function copied({ place }: Invocation, sources: string[], target: string): Effect[] {
  if (sources.some((source) => emptyDevice.test(source))) return ['changes', writeTo(place, target, 'empty')];
  const intoData = isInData(place, target);
  if (!intoData && sources.every((source) => isInData(place, source))) return ['changes'];
  const isTree = (source: string) => /(?:^|\/)[.*]$/.test(source) || isDataFolder(place, source);
  if (intoData && sources.some(isTree)) return ['overwrites-files'];
  const intoFolder = /(?:^|\/)\.{0,2}$/.test(target) || isDataFolder(place, target);
  const folder = resolve(place, target);
  const paths = intoFolder ? sources.map((source) => `${folder}/${basename(source)}`) : [target];
  return ['changes', ...paths.map((path) => writeTo(place, path))];
}
