export type RefusalStatus = 400 | 401 | 403 | 404 | 409 | 413 | 429 | 503;

/** An expected "no". Its message names the cause and what to do, and is shown as it is. */
export class Refusal extends Error {
  readonly status: RefusalStatus;
  /** Further fields of the JSON answer, beside `error`. */
  readonly details: Record<string, string>;

  constructor(status: RefusalStatus, message: string, details: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

/** A refusal that the owner can answer by picking. Its `choices` are kept with the call that it fails. */
export class Question<Choice = unknown> extends Refusal {
  readonly choices: Choice[];

  constructor(message: string, choices: Choice[]) {
    super(409, message);
    this.choices = choices;
  }
}

/** Agents match on these sentences, so they never change. */
export const refusals = {
  keyReused: 'This request key was already used for a different message.',
  interrupted: 'This conversation was interrupted. Continue or stop it before sending something new.',
  updating: 'Hallvi is installing an update, so it is not taking new work. Try again once it has restarted.',
  tooLong: 'Keep this message under 5,000 characters.',
} as const;

/** A refused input has a second message, with a form's labels in place of the names of JSON fields. */
export function messageForOwner(error: unknown): string {
  return (error instanceof Refusal && error.details.forOwner) || messageOf(error);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
