import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { labelOf } from '../../../controller/contract/field-labels.ts';
import { newApplicationInput, requestInput } from '../../../controller/contract/inputs.ts';
import { checkInput, parseInput } from '../../../controller/contract/invalid-input.ts';
import { recipeInput } from '../../../controller/contract/recipe.ts';
import { messageForOwner, refusals } from '../../../controller/contract/refusal.ts';
import { commands, handlers } from '../../../controller/features/index.ts';

function refusalOf(schema, value) {
  try {
    parseInput(schema, value);
  } catch (error) {
    return error;
  }
}

const jsonSchemaOf = (schema) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
const formsOf = (shape) => [shape, ...[...(shape.anyOf ?? []), ...(shape.oneOf ?? [])].flatMap(formsOf)];

/** Each field's path, with a function that makes an input around a value for it. */
function fieldsOf(shape, path = [], around = (value) => value) {
  return formsOf(shape).flatMap(({ properties = {}, items }) => {
    const constants = Object.entries(properties).flatMap(([name, field]) =>
      'const' in field ? [[name, field.const]] : [],
    );
    const inner = Object.entries(properties).map(([name, field]) => [
      name,
      field,
      (value) => ({ ...Object.fromEntries(constants), [name]: value }),
    ]);
    if (items) inner.push([0, items, (value) => [value]]);
    return inner.flatMap(([step, field, wrap]) => {
      const inside = (value) => around(wrap(value));
      return [{ path: [...path, step], around: inside }, ...fieldsOf(field, [...path, step], inside)];
    });
  });
}

const badValues = [
  undefined,
  null,
  '',
  ' ',
  '\0',
  'a b\n?',
  'x'.repeat(70_000),
  -1,
  0,
  0.5,
  1e12,
  1e30,
  true,
  [],
  Array(600).fill('a'),
  {},
  { stray: 1 },
];
const validatorWords =
  /Too (small|big)|Invalid |expected \w+|received|Unrecognized|[<>]=|must match|undefined|\[object|NaN|Infinity|in the form that it needs|cannot have this value/;

const forOwner = [
  ...handlers.flatMap(({ route }) =>
    [route.body, route.query].filter(Boolean).map((schema) => [`${route.method} ${route.path}`, schema]),
  ),
  ...commands.filter(({ slash }) => slash).map(({ name, input }) => [name, input]),
];
const forPi = commands.filter(({ slash }) => !slash).map(({ name, input }) => [name, input]);

describe('every route and command', () => {
  test('has a label for each field that the owner can fill, in field-labels.ts', () => {
    const fields = forOwner.flatMap(([name, schema]) =>
      fieldsOf(jsonSchemaOf(schema)).map(({ path }) => ({ name, schema, path: path.filter((step) => step !== 0) })),
    );
    expect(fields.length).toBeGreaterThan(300);
    expect(
      fields.filter(({ schema, path }) => !labelOf(schema, path)).map(({ name, path }) => `${name}: ${path.join('.')}`),
    ).toEqual([]);
  });

  test('refuses a bad value in a plain sentence', () => {
    const sentences = new Set();
    for (const [, schema] of [...forOwner, ...forPi])
      for (const { around } of [{ around: (value) => value }, ...fieldsOf(jsonSchemaOf(schema))])
        for (const value of badValues.map(around)) {
          const { problems = [] } = checkInput(schema, value);
          for (const each of problems) sentences.add(each);
          if (problems.length > 0) sentences.add(messageForOwner(refusalOf(schema, value)));
        }
    expect(sentences.size).toBeGreaterThan(500);
    const isPlain = (text) => /^[A-Z"“].*[^.]\.$/s.test(text) && !validatorWords.test(text) && text.length < 500;
    expect([...sentences].filter((text) => !isPlain(text)).map((text) => text.slice(0, 200))).toEqual([]);
  }, 60_000);
});

test.each([
  [newApplicationInput, { name: ' ' }, 'name', '“Name” cannot be empty.', '"name" cannot be empty.'],
  [newApplicationInput, {}, 'name', '“Name” is required.', '"name" is required.'],
  [
    newApplicationInput,
    { name: 'a', host: { kind: 'ssh', address: 'a', port: 0 } },
    'host.port',
    '“Port” must be from 1 to 65,535.',
    '"host.port" must be from 1 to 65,535.',
  ],
  [
    newApplicationInput,
    { name: 'a', host: { kind: 'ftp' } },
    'host.kind',
    '“Where it runs” must be local or ssh.',
    '"host.kind" must be local or ssh.',
  ],
  [
    recipeInput,
    { endpoints: [{ service: 'a', port: 1 }, { port: 2 }] },
    'endpoints.1.service',
    '“Service” in entry 2 of “Further endpoints” is required.',
    '"endpoints.1.service" is required.',
  ],
  [
    recipeInput,
    { scrub: { service: 'db' } },
    'scrub.command',
    '“Scrub command, for copied data” is required.',
    '"scrub.command" is required.',
  ],
  [
    recipeInput,
    { composeFiles: ['a'], dockerfile: 'b' },
    undefined,
    'Give “Compose files” or “Or a Dockerfile alone”, not both.',
    'Give "composeFiles" or "dockerfile", not both.',
  ],
  [requestInput, { message: 'x'.repeat(5_001) }, 'message', refusals.tooLong, refusals.tooLong],
])('the owner reads the label, and a program the field (%#)', (schema, value, field, forOwner, message) => {
  const refusal = refusalOf(schema, value);
  expect([refusal.details.field, messageForOwner(refusal), refusal.message]).toEqual([field, forOwner, message]);
});
