import { credentialShapes } from './credential-shapes.ts';
import { readingsOf } from './readings.ts';
import { spellingsOf } from './spellings.ts';

/** Says where in a text only part of a secret may be showing. */
export interface Edges {
  /** What came before was dropped. */
  cut?: boolean;
  /** More is coming, so an end that may become a secret is left out for now. */
  unfinished?: boolean;
  /** The rest will never come, so an end that begins a secret is hidden as one. */
  brokenOff?: boolean;
  /** Programs printed it. One may have been ended inside a secret, and another may have printed after it. */
  printed?: boolean;
}

interface PlainSetting {
  name: string;
  value: string;
}

export interface Redactor {
  /** From now on, hide this value. */
  hold(name: string, value: string): void;
  /**
   * From now on these, and no others, are plain settings, which are shown even if they look like credentials. One that
   * was held stays hidden only if it is among `secretValues`.
   */
  show(variables: PlainSetting[], secretValues: () => string[]): void;
  /** With `keepLines`, a secret that spans lines leaves them empty, so that every other line keeps its number. */
  redact(text: string, edges?: Edges & { keepLines?: boolean }): string;
  /**
   * Redacts every string inside a JSON value, except under the fields named in `except`. Name each that a program
   * compares, such as a status: a secret that happens to be "failed" must not change what it decides.
   */
  redactJson<Value>(value: Value, except?: string[]): Value;
  /** The name of a held value that a text contains. Text that only looks like a credential does not count. */
  heldIn(text: string): string | undefined;
}

interface Span {
  start: number;
  end: number;
  label: string;
}

/** More than a private key or a piece of a held value. A cut text loses this much more, since it may begin inside one. */
const cutMargin = 8_192;
const shortestHeldBackPrefix = 4;

/** `markerFor` chooses what stands in place of each hidden text, where the usual labels will not do. */
export function createRedactor(markerFor?: (hidden: string) => string): Redactor {
  /** Each spelling of each held value, without its layout, to its name. */
  const spellings = new Map<string, string>();
  /** Each held value, to its name. */
  const held = new Map<string, string>();
  let plainSettings: PlainSetting[] = [];
  let anySpaced = false;

  function redact(text: string, edges: Edges & { keepLines?: boolean } = {}): string {
    const spans = credentialSpans(text).filter((span) => !plainSettings.some((it) => isPartOf(it, text, span)));
    let end = edges.unfinished ? beforeUnfinishedWord(text) : text.length;
    const endsInsideLine = edges.brokenOff && !text.endsWith('\n');

    for (const { text: read, source } of spellings.size > 0 ? readingsOf(text, anySpaced) : []) {
      for (const [spelling, name] of spellings) {
        const hide = (at: number, length: number) =>
          spans.push({ start: source(at).start, end: source(at + length - 1).end, label: `[redacted ${name}]` });
        const sought = edges.printed ? tellingBeginning(spelling) : spelling;
        for (let at = read.indexOf(sought); at >= 0; at = read.indexOf(sought, at + 1)) {
          let length = sought.length;
          while (length < spelling.length && read[at + length] === spelling[length]) length++;
          hide(at, length);
        }
        const partial = edges.unfinished || endsInsideLine ? startOfPartial(read, spelling) : -1;
        if (partial < 0) continue;
        if (edges.unfinished) end = Math.min(end, source(partial).start);
        else hide(partial, read.length - partial);
      }
    }
    if (markerFor) for (const span of spans) span.label = markerFor(text.slice(span.start, span.end));
    return replaceSpans(text, spans, edges.cut ? Math.min(cutMargin, end) : 0, end, edges.keepLines);
  }

  function addSpellings(value: string, name: string): void {
    for (const spelling of spellingsOf(value)) spellings.set(spelling, name);
  }

  function redactJson<Value>(value: Value, except: string[] = []): Value {
    if (typeof value === 'string') return redact(value) as Value;
    if (Array.isArray(value)) return value.map((item) => redactJson(item, except)) as Value;
    if (value === null || typeof value !== 'object') return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, except.includes(key) ? inner : redactJson(inner, except)]),
    ) as Value;
  }

  return {
    redact,
    redactJson,
    heldIn(text) {
      const readings = readingsOf(text, anySpaced);
      return [...spellings].find(([spelling]) => readings.some((reading) => reading.text.includes(spelling)))?.[1];
    },
    hold(name, value) {
      if (isPlainSetting(name, value)) return;
      held.set(value, name);
      addSpellings(value, name);
      anySpaced ||= value.includes(' ');
    },
    show(variables, secretValues) {
      plainSettings = variables.filter(
        ({ name, value }) => credentialSpans(`${name}=${value}\n${name}="${value}"`).length > 0,
      );
      const wereHeld = variables.filter(({ value }) => held.has(value));
      const secret = new Set(wereHeld.length > 0 ? secretValues() : []);
      const disclosed = wereHeld.filter(({ value }) => !secret.has(value));
      if (disclosed.length === 0) return;
      for (const { value } of disclosed) held.delete(value);
      // Two values may share a spelling.
      spellings.clear();
      for (const [value, name] of held) addSpellings(value, name);
    },
  };
}

/** A .env file that was imported as secrets holds settings too. Hiding "production" or "deploy" everywhere would protect nothing. */
function isPlainSetting(name: string, value: string): boolean {
  if (/^(ollama|lm-studio|not-needed)$/.test(value)) return true;
  const settingName =
    /(^|_)(USER|USERNAME|ENV|ENVIRONMENT|MODE|LEVEL|HOST|NAME|DB|DATABASE|ROLE|DRIVER|CONNECTION|REGION)$/i;
  return settingName.test(name) && /^([a-z][a-z_-]{0,23}|127\.0\.0\.1|0\.0\.0\.0)$/i.test(value);
}

function credentialSpans(text: string): Span[] {
  return credentialShapes.flatMap((shape) =>
    Array.from(text.matchAll(shape), ({ indices }) => {
      const [start, end] = indices?.[1] ?? indices?.[0] ?? [0, 0];
      return { start, end, label: '[redacted]' };
    }),
  );
}

/**
 * Whether a span lies in that setting's value. A value that only its name made suspect counts only after that name, so
 * that SORT_KEY=created does not uncover a password that happens to be "created".
 */
function isPartOf({ name, value }: PlainSetting, text: string, { start, end }: Span): boolean {
  const offset = value.indexOf(text.slice(start, end));
  const at = start - offset;
  if (offset < 0 || at < 0 || !text.startsWith(value, at)) return false;
  const before = text.slice(Math.max(0, at - name.length - 10), at).replace(/["':= \t]+$/, '');
  return before.match(/\w+$/)?.[0] === name || credentialSpans(value).length > 0;
}

/** A long last word may be a token that has not arrived whole. */
function beforeUnfinishedWord(text: string): number {
  const word = /\S*$/.exec(text.slice(-300))?.[0] ?? '';
  return word.length >= 12 ? text.length - word.length : text.length;
}

/**
 * As much of a spelling as ordinary output is unlikely to share: half of it, and 12 characters at least. An address's
 * scheme with its user or host tells nothing, and is printed often.
 */
function tellingBeginning(spelling: string): string {
  const [commonPart = ''] = /^[a-z+]+:\/\/(?:[^/@:]*:(?=[^/]*@)|[^/]*\/?)/.exec(spelling) ?? [];
  return spelling.slice(0, Math.max(12, spelling.length / 2, commonPart.length + shortestHeldBackPrefix));
}

/** Where `text` ends in the beginning of `spelling`, or -1. */
function startOfPartial(text: string, spelling: string): number {
  const prefix = spelling.slice(0, shortestHeldBackPrefix);
  for (let at = text.indexOf(prefix, text.length - spelling.length + 1); at >= 0; at = text.indexOf(prefix, at + 1)) {
    if (spelling.startsWith(text.slice(at))) return at;
  }
  return -1;
}

/** `text` from `from` to `to`, with a label in place of each span. Spans that overlap become one. */
function replaceSpans(text: string, spans: Span[], from: number, to: number, keepLines = false): string {
  spans.sort((a, b) => a.start - b.start || b.label.length - a.label.length);
  let result = '';
  let at = from;
  for (const { start, end, label } of spans) {
    if (start >= to) break;
    if (start >= at) result += text.slice(at, start) + label;
    if (keepLines) result += text.slice(Math.max(at, start), Math.min(end, to)).replace(/[^\n]+/g, '');
    at = Math.max(at, end);
  }
  return result + text.slice(at, to);
}
