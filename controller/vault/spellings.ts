import { limits } from '../contract/limits.ts';
import { withoutLayout } from './readings.ts';

/** A longer spelling is sought in pieces, so that a part of it is hidden too, wherever the output was cut. */
const pieceCharacters = 512;

/**
 * The ways a program is likely to print a value, apart from those that readings.ts undoes. A very short value is left
 * alone: hiding "80" would ruin every log.
 */
export function spellingsOf(value: string): string[] {
  const trimmed = value.trim().toWellFormed();
  if (trimmed.length < limits.shortestRedactedSecret) return [];
  // A log may put its own prefix before each line of a longer value.
  const lines = trimmed
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= 16 && !line.startsWith('-----'));
  const spellings = [
    ...[trimmed, ...lines].flatMap(quotedSpellings),
    trimmed.replaceAll('"', '""'),
    // Python and nginx write each byte of a character as \xNN, which is read back as one character.
    Buffer.from(trimmed).toString('latin1'),
    ...urlSpellings(trimmed),
    ...base64Spellings(trimmed),
  ];
  return [...new Set(spellings)]
    .map(withoutLayout)
    .filter((spelling) => spelling.length >= limits.shortestRedactedSecret)
    .flatMap(piecesOf);
}

/** `docker compose config` doubles each dollar sign. YAML, bash and dash each have a way to quote a single quote. */
function quotedSpellings(text: string): string[] {
  return [text, text.replaceAll('$', () => '$$')].flatMap((each) => [
    each,
    each.replaceAll("'", "''"),
    each.replaceAll("'", String.raw`'\''`),
    each.replace(/'+/g, `'"$&"'`).replace(/"'$/, '"'),
  ]);
}

function urlSpellings(text: string): string[] {
  const url = encodeURIComponent(text);
  const strictUrl = url.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const form = new URLSearchParams({ v: text }).toString().slice(2);
  return [url, strictUrl, form].flatMap((each) => [each, each.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase())]);
}

/** A value inside longer base64 has three spellings, by where it falls in a group of three bytes. */
function base64Spellings(text: string): string[] {
  const bytes = Buffer.from(text);
  const embedded = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...embedded].flatMap((each) => [
    each,
    each.replaceAll('+', '-').replaceAll('/', '_'),
  ]);
}

/** Each piece overlaps the next, so that the whole gets one label. */
function piecesOf(spelling: string): string[] {
  const pieces: string[] = [];
  for (let at = 0; at + pieceCharacters < spelling.length; at += pieceCharacters - 1)
    pieces.push(spelling.slice(at, at + pieceCharacters));
  return [...pieces, spelling.slice(-pieceCharacters)];
}
