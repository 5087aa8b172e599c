/**
 * Says in a plain sentence what a schema refused. A schema's own message may be a whole sentence ("Paste the token
 * first."), or advice with no full stop ("Give a port number"), which follows the field's name.
 */
import { z } from 'zod';
import { labelOf } from './field-labels.ts';
import { Refusal } from './refusal.ts';
import { clipped, counted } from './text.ts';

type Issue = z.core.$ZodIssue;

/** Checks `value`. For a program or a file, each of the `problems` names a field as it is written there. */
export function checkInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  whole = 'The input',
): { data: z.output<Schema>; problems?: undefined } | { problems: string[] } {
  const result = schema.safeParse(value, { error: whatIsWrong });
  if (result.success) return { data: result.data };
  return { problems: result.error.issues.map((issue) => byName(innermost(issue), whole)) };
}

/** Refuses the first field at fault. The refusal's message and `field` name it as JSON does; `forOwner`, as a form does. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: whatIsWrong });
  if (result.success) return result.data;
  const issue = innermost(result.error.issues[0] as Issue);
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const [message, forOwner] = [byName(issue, 'The input'), byLabel(issue, schema)];
  throw new Refusal(400, message, {
    ...(path.length > 0 && { field: nameOf(path) }),
    ...(forOwner !== message && { forOwner }),
  });
}

const nameOf = (path: PropertyKey[]) => clipped(path.join('.'), 120);

function byName({ path, message }: Issue, whole: string): string {
  return message.endsWith('.') ? message : sentence(path.length > 0 ? `"${nameOf(path)}"` : whole, message);
}

function byLabel({ path, message }: Issue, schema: z.ZodType): string {
  const isOwnField = (name: string) => schema instanceof z.ZodObject && Object.hasOwn(schema.shape, name);
  const said = message.replace(/"(\w+)"/g, (quoted, name) =>
    isOwnField(name) && (path.length === 0 || path[0] === name) ? subjectOf(schema, [name]) : quoted,
  );
  const label = labelOf(schema, namesIn(path));
  const standsAlone =
    said.endsWith('.') && (path.length === 0 || said.toLowerCase().includes(label?.toLowerCase() ?? ''));
  return standsAlone ? said : sentence(subjectOf(schema, path), said.replace(/\.$/, ''));
}

const namesIn = (path: PropertyKey[]) => path.filter((step) => typeof step === 'string');

/** Such as: “Port” in entry 2 of “Further endpoints”. */
function subjectOf(schema: z.ZodType, path: PropertyKey[]): string {
  const label = labelOf(schema, namesIn(path));
  const position = path.findLastIndex((step) => typeof step === 'number');
  if (position >= 0) {
    const entry = `${Number(path[position]) + 1} of ${subjectOf(schema, path.slice(0, position))}`;
    return position === path.length - 1 ? `Entry ${entry}` : `“${label ?? nameOf(path.slice(-1))}” in entry ${entry}`;
  }
  if (label) return `“${label}”`;
  // A name that the owner chose, such as a service's under "replicas".
  if (path.length > 1) return `${subjectOf(schema, path.slice(0, -1))} for ${nameOf(path.slice(-1))}`;
  return path.length > 0 ? `"${nameOf(path)}"` : 'The input';
}

/** What `whatIsWrong` gives starts in lower case, and goes on from its subject. */
function sentence(subject: string, said: string): string {
  return /^(is|must|has|cannot|needs|can) /.test(said) ? `${subject} ${said}.` : `${subject} is not valid. ${said}.`;
}

const noFormFits = 'is not in any of the forms that it can take';

/** Where a value may take several forms, what is wrong with the form that it came closest to. */
function innermost(issue: Issue): Issue {
  if (issue.code !== 'invalid_key' && issue.message !== noFormFits) return issue;
  const forms = issue.code === 'invalid_union' ? issue.errors : issue.code === 'invalid_key' ? [issue.issues] : [];
  const firsts = forms.flatMap((issues) => issues.slice(0, 1));
  const closest = firsts.find(({ code, path }) => code !== 'invalid_type' || path.length > 0) ?? firsts[0];
  return closest ? innermost({ ...closest, path: [...issue.path, ...closest.path] }) : issue;
}

const typeWords: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
};

const formatWords: Record<string, string> = {
  base64: 'Base64 text',
  guid: 'a UUID',
  uuid: 'a UUID',
  url: 'a full web address',
  ipv4: 'an IPv4 address',
  ipv6: 'an IPv6 address',
  datetime: 'a date and time, such as 2026-03-02T09:14:00Z',
};

const either = (values: readonly unknown[]) => values.join(', ').replace(/, (?=[^,]*$)/, ' or ');

function whatIsWrong(issue: z.core.$ZodRawIssue): string {
  const isOfWrongKind = ['invalid_type', 'invalid_value', 'invalid_union'].includes(issue.code);
  if (isOfWrongKind && issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${typeWords[issue.expected] ?? 'a set of named fields'}`;
    case 'invalid_value':
      return `must be ${either(issue.values)}`;
    case 'invalid_union':
      return Array.isArray(issue.options) ? `must be ${either(issue.options)}` : noFormFits;
    case 'invalid_format':
      if (issue.input === '') return 'cannot be empty';
      return formatWords[issue.format]
        ? `must be ${formatWords[issue.format]}`
        : 'is not written in the form that it needs';
    case 'unrecognized_keys':
      return `has no field "${clipped(issue.keys[0] ?? '', 60)}". Check its spelling, or leave it out`;
    case 'too_small':
    case 'too_big':
      return outOfBounds(issue);
    default:
      return 'cannot have this value';
  }
}

function outOfBounds(issue: z.core.$ZodRawIssue<z.core.$ZodIssueTooSmall | z.core.$ZodIssueTooBig>): string {
  const isSmall = issue.code === 'too_small';
  const bound = Number(isSmall ? issue.minimum : issue.maximum);
  if (issue.origin === 'string' || issue.origin === 'array') {
    const amount = issue.origin === 'string' ? counted(bound, 'character') : counted(bound, 'entry', 'entries');
    if (issue.exact) return `must have exactly ${amount}`;
    if (isSmall) return bound === 1 ? 'cannot be empty' : `needs at least ${amount}`;
    return `can have at most ${amount}`;
  }
  const written = (number: number) => number.toLocaleString('en');
  if (issue.inclusive === false) return `must be ${isSmall ? 'more' : 'less'} than ${written(bound)}`;
  const { minValue, maxValue } =
    issue.schema instanceof z.ZodNumber ? issue.schema : { minValue: null, maxValue: null };
  const isBound = (number: number | null): number is number =>
    number !== null && Math.abs(number) < Number.MAX_SAFE_INTEGER;
  if (isBound(minValue) && isBound(maxValue)) return `must be from ${written(minValue)} to ${written(maxValue)}`;
  return `must be at ${isSmall ? 'least' : 'most'} ${written(bound)}`;
}
