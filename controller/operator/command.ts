/** A command is declared once. Pi's tool, the slash form, the typed request, the help and the gate all read that. */

import type { z } from 'zod';
import type { Cost } from '../contract/connections.ts';
import type { Topic } from '../contract/ledger.ts';
import type { CallPreview } from '../contract/owner.ts';
import type { ConversationStatus } from '../contract/wire.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { Output } from '../hosts/job-output.ts';
import type { Checkouts } from '../providers/git/checkout/checkouts.ts';
import type { Sources } from '../providers/git/sources.ts';
import type { ModelAccount } from '../providers/model/account.ts';
import type { Application } from '../store/applications.ts';
import type { Chat, Conversation } from '../store/conversations.ts';
import type { Execution } from '../store/executions.ts';
import type { Lane, Operation } from '../store/operations.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import type { Rules } from './gate.ts';
import { neverAsks } from './gate.ts';

/** What conversations, commands and routes work with. `startController` makes each part. */
export interface Services {
  stateDir: string;
  store: Store;
  vault: Vault;
  hosts: Hosts;
  sources: Sources;
  checkouts: Checkouts;
  model: ModelAccount;
  /** Those of every feature. */
  commands: readonly Command[];
  /** Reports a fault of Hallvi's own. The text is redacted on its way out. */
  log(message: string, error?: unknown): void;
}

/** What only the operator knows: which of the stored work is being driven. */
export interface Driving {
  /** A read beside the conversation does not count. */
  status(chat: Chat): ConversationStatus;
  /** Whether the operation of an unfinished call is being driven, and so is not interrupted. */
  drives(call: Chat & { lane: Lane; operationSeq: number }): boolean;
}

/** An operation while it is being driven. */
export interface Run extends Services {
  operator: Driving;
  operation: Operation;
  /** The owner pressed Stop: end the work, and record how it ended. */
  stop: AbortSignal;
  /** Hallvi is quitting, or another operation goes ahead: leave the work as it is, record nothing, and throw the signal's reason. */
  quit: AbortSignal;
}

export interface CommandContext extends Run {
  /** As it is at the start of this call. */
  application: Application;
}

export interface CallContext extends CommandContext {
  executionId: string;
  /** Says that there is more output. It is read, redacted and stored in batches, and once more when the call ends. */
  onOutput(read: () => Output): void;
  /** Says that its job has ended: just now, or at this time if that was while nobody followed it. */
  onJobEnd(at: string | undefined): void;
  /** Says that its job's server is out of reach, or back. */
  onContact(inReach: boolean): void;
}

/** How a call ended. */
export interface CallEnd<Result = never> {
  /** `interrupted` is for a call that was stopped, or whose result is not known. */
  status: 'succeeded' | 'failed' | 'interrupted';
  /** In a sentence or two, for Pi and the owner. */
  summary: string;
  /** For a script to read, in the shape that the command declares. */
  result?: Result;
  /** Fields of `result` that Hallvi itself made, and that are therefore not redacted. */
  ownFields?: string[];
  /** The whole output, for a command that did not report it as it came. */
  output?: string;
  exitCode?: number;
  /** The call may have left something for `cleanUp`. */
  needsCleanUp?: boolean;
}

/** What a gated command works out before the gate. It is sealed whole, and the call runs from that. */
export interface PreparedCall<Plan = unknown> {
  preview: CallPreview;
  /** JSON. With it, `run` needs nothing that could have changed while the call waited. */
  plan: Plan;
  /** A reason to ask that only this call has. */
  ask?: string;
  /** A reason to ask in every mode, also in Bypass: what only the owner can agree to. */
  insists?: string;
  /** A call that has to succeed first. This one is then prepared again. */
  first?: { command: string; input: object };
  cost?: Cost;
  /** Set by the gate, for a command that can be allowed for good. */
  identity?: string;
  /** Set by the gate: what it was prepared from. */
  input?: unknown;
}

/** Lets the owner and agents ask for a command directly, with no model: as text, or as `{command, input}`. */
export interface SlashForm<Input> {
  /** Such as `/deploy` or `/backup drill`. */
  words: `/${string}`;
  /** One line, for the message box. */
  help: string;
  /** Reads the text after `words`, and gives nothing if that does not fit. Without this, the command takes none. */
  parse?(argument: string): object | undefined;
  /** The answer to text that does not fit. */
  usage?: string;
  /** What the conversation shows after `words` for a request that came as typed input. */
  argument?(input: Input): string | undefined;
  /** In place of the command's own, since no model has judged the call. */
  rules?: Rules;
  /** For a command of which some requests only read, and so wait behind no approval. */
  onlyReads?(input: Input): boolean;
  /** The owner may run it ahead of a call that waits for approval. The owner's own request does so by itself. */
  urgent?: true;
}

/** Makes a command that has a slash form a verb of `hallvi app`, and a tool of `hallvi mcp`. */
export interface Verb {
  /** Such as `deploy` or `set-variable`. */
  name: string;
  /** Default: `hallvi_` and the name. */
  tool?: `hallvi_${string}`;
  /** For a coding agent, which pays for every word of it in each of its turns. */
  description: string;
  /** The inputs that it offers, each with what to say of it, which may be nothing. */
  inputs?: Record<string, string>;
  /** Those that the words of a command line fill, in order. A last one named `command` takes all that are left. */
  positional?: string[];
  /** What its caller wants of it: the `output` as it was printed, or the `result`, which its answer and output only repeat. */
  gives?: 'output' | 'result';
  /** It only adds or starts, and so is not marked as destructive. */
  harmless?: true;
}

interface Declaration<Name extends string, Schema extends z.ZodType, Result> {
  /** Also the name of Pi's tool. */
  name: Name;
  /** Written for the model. */
  description: string;
  /** When Pi has it from the start, at a cost to every request. Otherwise Pi loads it with the rest of its group. */
  offered?: 'always' | 'with-server' | 'without-server' | 'with-repository';
  /** The name of its feature, which features/index.ts fills in. */
  group?: string;
  /** Its output is a log of steps, which Pi is shown only if the call does not succeed. */
  printsProgress?: true;
  input: Schema;
  result?: z.ZodType<Result>;
  slash?: SlashForm<z.output<Schema>>;
  verb?: Verb;
  /** It changes nothing on a server, in a repository or at a provider. */
  onlyReads?: true;
  /** For a command of which some calls only read. The input is as it came, and may be malformed. */
  callOnlyReads?(input: Record<string, unknown>): boolean;
  /** A preview may make it, since it touches nothing but the application's own containers and records. So may any that only reads. */
  inPreviews?: true;
  /** It may take the application down on purpose, so checks raise no alarm while it runs. */
  disrupts?: true;
  /** What an operation's answer ends with, given its calls of this command that have a result, oldest first. */
  afterword?(calls: Execution[]): string | undefined;
  /** The ledger links its calls to the latest change of these settings, beside the mode. */
  usesSettings?: Topic[];
}

/** Its calls are prepared, sealed and put to the gate. Any method may throw a Refusal, which fails the call. */
export interface GatedCommand<
  Name extends string = string,
  Schema extends z.ZodType = z.ZodType,
  Plan = unknown,
  Result = unknown,
> extends Declaration<Name, Schema, Result>,
    Runner<Plan, NoInfer<Result>> {
  rules: Rules;
  /** It changes what is released, so it waits in every mode where the owner has chosen that for releases. */
  releases?: true;
  /** It runs a text of the caller's, which the owner may allow for good. Its preview must show all that decides the effect. */
  canBeAllowed?: true;
  /** Its input quotes what Pi read and writes none of it back, so it may hold the marks that redaction leaves. */
  quotesOutput?: true;
  /** Must change nothing: it runs before any approval. */
  prepare(input: z.output<Schema>, context: CommandContext): PreparedCall<Plan> | Promise<PreparedCall<Plan>>;
}

/** The part of a gated command that comes after the gate. Commands that run alike share one. */
export interface Runner<Plan, Result = never> {
  run(plan: Plan, context: CallContext): Promise<CallEnd<Result>>;
  /** After a crash, finds out how `run` ended without repeating it. Without this the result is unknown. */
  resume?(plan: Plan, context: CallContext): Promise<CallEnd<Result>>;
  /** Does what cannot wait for the owner to continue or stop an interrupted call. `quit` ends it when they do. */
  whileInterrupted?(plan: Plan, context: AfterCall): Promise<void>;
  /** Runs once the result is committed. If it rejects it is tried again later. */
  cleanUp?(plan: Plan, context: AfterCall): Promise<void>;
}

/** For work on a call that no conversation is driving. */
export interface AfterCall extends Services {
  applicationId: string;
  executionId: string;
  quit: AbortSignal;
}

/** It has nothing to show for an approval, so it never asks. */
export interface OpenCommand<Name extends string = string, Schema extends z.ZodType = z.ZodType, Result = unknown>
  extends Declaration<Name, Schema, Result> {
  rules: typeof neverAsks;
  intent(input: z.output<Schema>): string;
  run(input: z.output<Schema>, context: CallContext): CallEnd<NoInfer<Result>> | Promise<CallEnd<NoInfer<Result>>>;
}

export type Command = GatedCommand | OpenCommand;

/** Keeps the name and the input's type, from which a button's request is checked. */
type Declared<Name, Schema> = Command & { name: Name; input: Schema };

export function gatedCommand<const Name extends string, Schema extends z.ZodType, Plan, Result = never>(
  command: GatedCommand<Name, Schema, Plan, Result>,
): Declared<Name, Schema> {
  return command;
}

export function openCommand<const Name extends string, Schema extends z.ZodType, Result = never>(
  command: Omit<OpenCommand<Name, Schema, Result>, 'rules'>,
): Declared<Name, Schema> {
  return { ...command, rules: neverAsks };
}

export function isGated(command: Command): command is GatedCommand {
  return 'prepare' in command;
}

export function findCommand({ commands }: Pick<Services, 'commands'>, name: string): Command | undefined {
  return commands.find((command) => command.name === name);
}

export function onlyReads(command: Command, input: unknown): boolean {
  return command.onlyReads ?? command.callOnlyReads?.(Object(input)) ?? false;
}

/** A side conversation only reads and never has to ask. It can therefore run beside the main one. */
export function mayCall({ kind }: Pick<Conversation, 'kind'>, command: Command): boolean {
  return kind === 'main' || (command.onlyReads === true && !isGated(command));
}

/** A preview's mode may be looser than its parent's, whose server it is on. */
export function mayCallInPreview(command: Command): boolean {
  return Boolean(command.inPreviews || command.onlyReads);
}
