import { z } from 'zod';
import type { Policy } from '../config/policy.ts';
import type { Hub, ReadOptions } from '../hub/client.ts';
import type { Ledger } from '../ledger/database.ts';
import type { Redaction } from '../redaction.ts';
import type { TaskAccess } from '../tasks/access.ts';
import type { Jobs } from '../terminals/jobs.ts';
import type { Terminals } from '../terminals/terminals.ts';
import { requestId } from './fields.ts';

/** All that a tool may use. */
export interface Context {
  hub: Hub;
  policy: Policy;
  ledger: Ledger;
  redaction: Redaction;
  terminals: Terminals;
  jobs: Jobs;
  taskAccess: TaskAccess;
}

/** `read` is always allowed. The rest need owner mode, and `terminal` and `sensitive` each need one thing more. */
export type Access = 'read' | 'write' | 'terminal' | 'sensitive';

export interface Tool {
  name: string;
  description: string;
  access: Access;
  /** One of the older task tools, which keep their own record and answer in text alone. */
  older?: true;
  input: z.ZodObject;
  meta?: Record<string, unknown>;
  /** A change gets the id of its operation, which is in the ledger by now. */
  run(input: never, context: Context, operationId: string): object | Promise<object>;
}

type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface Declaration<Shape extends z.ZodRawShape> extends Omit<Tool, 'input' | 'run'> {
  input: Shape;
  run(input: Input<Shape>, context: Context, operationId: string): object | Promise<object>;
}

/** Adds the inputs that the tool's access calls for. `run` is not given those. */
export function tool<Shape extends z.ZodRawShape>(declared: Declaration<Shape>): Tool {
  const { access, older, input } = declared;
  return {
    ...declared,
    input: z.strictObject({
      ...(access !== 'read' && !older && { request_id: requestId }),
      ...input,
      ...(access === 'sensitive' && {
        confirm_sensitive: z.boolean().describe('True only if the user has asked for exactly this.'),
      }),
    }),
  };
}

/** A tool that only reads, and returns the Hub's answer as it is. */
export function hubRead<Shape extends z.ZodRawShape>(declared: {
  name: string;
  description: string;
  input: Shape;
  /** A better error than the Hub's for a target that cannot answer. */
  check?(hub: Hub, input: Input<Shape>): Promise<unknown>;
  ask(input: Input<Shape>): [path: string, options?: ReadOptions];
}): Tool {
  const { check, ask, ...rest } = declared;
  return tool({
    ...rest,
    access: 'read',
    async run(input, { hub }) {
      const question = ask(input);
      await check?.(hub, input);
      return hub.read(...question);
    },
  });
}
