import type { ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { checkInput } from '../../controller/contract/invalid-input.ts';
import { Failure } from '../client/failure.ts';
import type { Panel } from './panel.ts';

export interface Adapter {
  controller: string;
  /** Where the owner's browser reaches that controller. It is used for links only. */
  uiUrl: string;
  panel: Panel;
  /** Aborted when the host has hung up. */
  hungUp: AbortSignal;
}

export interface ToolCall extends Adapter {
  /** Aborted when the host cancels this call. */
  signal: AbortSignal;
  /** Does nothing unless the host asked for progress. */
  progress(message: string): void;
  announcePanel(): Promise<void>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title?: string;
  description: string;
  input: Input;
  annotations: ToolAnnotations;
  meta?(adapter: Adapter): Record<string, unknown> | undefined;
  /** A result that has an `error` is a failed call, and so is a throw. */
  run(input: z.output<Input>, call: ToolCall): Promise<object>;
}

/** Gives `run` the type of its input. */
export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

export const readsOnly: ToolAnnotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export const applicationField = z.string().min(1).max(200);

export const briefField = z.boolean().optional().describe('Leaves out inputs and outputs.');

export function inputSchemaOf(input: z.ZodObject): { type: 'object' } {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    target: 'draft-7',
    // Every tool has this field, and an agent pays for the list in each of its turns.
    override({ zodSchema, jsonSchema }) {
      if (zodSchema === applicationField) Object.assign(jsonSchema, { minLength: undefined, maxLength: undefined });
    },
  });
  return schema as { type: 'object' };
}

export function parseArguments({ input }: Tool, given: unknown): Record<string, unknown> {
  const checked = checkInput(input, given ?? {});
  if (checked.problems) throw new Failure('usage', checked.problems.join(' '));
  return checked.data;
}
