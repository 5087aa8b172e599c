/** The names under which requests are listed. Visitors choose this text, and it may hold a secret or a person's name. */
import { limits } from '../../contract/limits.ts';
import { loggedCharacters } from '../../runtime/compose/proxy/access-log.ts';

const masked = ':id';
const deepest = 6;

const plainWords = /^[\p{L}\p{M}\p{N}._~+-]{0,80}$/u;
/** What a title has between its words, as in Ender's_Game, Mercury_(planet) or AT&T. */
const titleMarks = /[._'’(),!&–-]+/u;
const titleWord = /^(\p{Lu}?[\p{Ll}\p{Lo}\p{M}]*|\p{Lu}+)$/u;
const wikiNamespace = /^(Special|Category|Help|Template|Portal):/;
/** The end of a name such as macOS or PostgreSQL, whose change of case says nothing. */
const acronymEnding = /(?<=[a-z])(OS|S?QL|DB|JS|API|AI)(?=$|[._-])/g;
const identifierShapes = [
  /^[\d.+-]+$/,
  /[\da-f]{8}-[\da-f]{4}-/i,
  /\d+\.\d+\.\d+\.\d+|\d{6}|[A-Za-z\d]{24}/,
  // Words and version numbers seldom go back and forth between letters and digits, or between the cases.
  /\d[A-Za-z]+\d+[A-Za-z]|[A-Za-z]\d+[A-Za-z]+\d|[a-z\d][A-Z]{2}|(?:[a-z][A-Z][A-Za-z]?){3}/,
];
/** What follows one of these is a credential, whatever it looks like. */
const beforeCredential =
  /(^|[-_])(tokens?|keys?|secrets?|reset|invites?|invitations?|verify|confirm|activate|unsubscribe|magic|share|(web)?hooks?)($|[-_])/i;

/** No credential is one of these words, so they are pages wherever they stand. */
const pageWords =
  /^(comments?|replies|edit|new|create|delete|list|index|feed|rss|amp|print|embed|preview|page|settings|overview|history|docs|help|done|sent|success|complete|expired)$/;

function isTitle(segment: string): boolean {
  const parts = segment.replace(wikiNamespace, '').split(titleMarks).filter(Boolean);
  const words = parts.filter((part) => titleWord.test(part));
  // One number may be a year. More may be a telephone number, a birthday or a place.
  const numbers = parts.filter((part) => /^\d{1,4}$/.test(part));
  const isAddress = /\(at\)/i.test(segment);
  return (
    segment.length <= 80 &&
    !isAddress &&
    words.length > 0 &&
    numbers.length <= 1 &&
    words.length + numbers.length === parts.length
  );
}

function isIdentifier(segment: string): boolean {
  const text = segment.replace(acronymEnding, (ending) => ending.toLowerCase());
  return !(plainWords.test(text) || isTitle(text)) || identifierShapes.some((shape) => shape.test(text));
}

/** A path with its identifiers masked, so that /orders/17 and /orders/18 are one page. */
export function pathName(path: string, redact: (text: string) => string): string {
  const segments = redact(path)
    .replace(/[?#;].*/s, '')
    .split('/')
    .slice(1);
  // The proxy may have cut it inside a secret, whose start is not recognised as one.
  if (path.length >= loggedCharacters) segments.splice(-1, 1, masked);
  let credential = false;
  const named = segments.slice(0, deepest).map((segment) => {
    if (!segment) return segment;
    const hidden = credential ? !pageWords.test(segment) : isIdentifier(segment);
    credential ||= beforeCredential.test(segment);
    return hidden ? masked : segment;
  });
  const name = `/${named.join('/')}`;
  const whole = segments.length <= deepest && name.length <= limits.trafficNameCharacters;
  return whole ? name : `${name.slice(0, limits.trafficNameCharacters).toWellFormed()}…`;
}

/** Such as "Googlebot" or "curl". `agent` must be redacted. */
export function botName(agent: string): string {
  const words = agent
    .replace(/\+?https?:\/\/\S+|\S+@\S+/g, '')
    .split(/[^\w/.-]+/)
    .map((word) => word.split('/')[0] ?? '');
  const name =
    words.find((word) => /bot|crawl|spider|headless/i.test(word)) ??
    (/\bcompatible; ?([\w.-]+)/.exec(agent)?.[1] || words.find((word) => word !== ''));
  return name && name !== 'Mozilla' && /^[A-Za-z][A-Za-z_.-]{1,30}\d{0,2}[A-Za-z]{0,8}$/.test(name) ? name : 'Unnamed';
}
