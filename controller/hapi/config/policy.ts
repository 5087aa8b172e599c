import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { z } from 'zod';
import { checkInput } from '../../contract/invalid-input.ts';
import { describeSpaceAt, unusualSpaces } from '../../contract/stray-space.ts';
import { HapiFailure } from '../failure.ts';
import { readGuardedFile, writableByOthers } from './guarded-file.ts';

const policyShape = z.looseObject({
  mode: z.enum(['observer', 'owner']).default('observer'),
  private_connection_acknowledged: z.boolean().default(false),
  terminal: z.boolean().default(false),
  max_operations: z.int().min(1).default(10_000),
  max_concurrent_commands: z.int().min(1).default(3),
});

export type Policy = z.output<typeof policyShape>;

/** With no file, nothing may be changed. */
export function readPolicy(file: string | undefined, warn: (line: string) => void): Policy {
  if (!file) return policyShape.parse({});
  const policy = readPolicyFile(file, policyShape);
  if (policy.mode === 'owner' && !policy.private_connection_acknowledged) {
    throw new HapiFailure(
      'INVALID_POLICY',
      `The policy file ${file} sets owner mode, which lets whoever reaches this server act as you. To accept that, add "private_connection_acknowledged": true.`,
    );
  }
  for (const name of Object.keys(policy))
    if (!Object.hasOwn(policyShape.shape, name)) warn(`"${name}" in ${file} is not a setting, and is ignored.`);
  return policy;
}

/** JSON, which may have comments and trailing commas. */
export function readPolicyFile<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  const what = 'The policy file';
  const guard = { what, code: 'INSECURE_POLICY', largestBytes: 128 * 1_024, exposure: writableByOthers };
  const text = readGuardedFile(file, guard);
  const refuse = (problem: string) => new HapiFailure('INVALID_POLICY', `${what} ${file} ${problem}.`);
  if (!text.trim()) throw refuse('is empty');

  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const { offset, length } = errors[0];
    const space = text.slice(offset, offset + length).search(unusualSpaces);
    if (space >= 0 && text[offset] !== '"') throw refuse(`is not JSON: ${describeSpaceAt(text, offset + space)}`);
    const line = text.slice(0, offset).split(/\r\n?|\n/).length;
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    throw refuse(`is not JSON: ${problem.toLowerCase()} on line ${line}`);
  }
  // Whoever reads the first of two would be wrong about what is granted.
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(name, _offset, _length, line, _column, parents) {
      const path = JSON.stringify([...parents(), name]);
      if (seen.has(path)) throw refuse(`sets "${name}" a second time on line ${line + 1}`);
      seen.add(path);
    },
  });

  const checked = checkInput(schema, value, 'The whole file');
  if (!checked.problems) return checked.data;
  throw new HapiFailure('INVALID_POLICY', `${what} ${file} cannot be used. ${checked.problems.slice(0, 5).join(' ')}`);
}
