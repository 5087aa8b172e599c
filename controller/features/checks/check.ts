import type { Finding, Measures } from '../../contract/watching.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { Printed, ServerInspection } from './inspect.ts';
import type { Subject } from './subject.ts';
import type { Visit } from './visit.ts';

/** How long one program of a check may take on the server. */
export const programSeconds = 8;

/** The next step when a release that Hallvi runs is failing. */
export const restartAdvice = 'Read its logs, send /restart, or have Pi investigate.';

/** A built-in read-only check. To add one, write it in a file and name it in list.ts. */
export interface Check<Memo = unknown> {
  id: string;
  name: string;
  /** Its failure is an outage. Any other check that keeps failing is an incident of its own. */
  outage?: true;
  /** It has no finding when the server does not answer, where others are unknown, unless it has an incident. */
  silentWithoutServer?: true;
  /** Its failures are incidents already, which the server raises. */
  raisedByServer?: true;
  /** It is left out while the application is stopped on purpose. */
  needsRunning?: true;
  /** A check that does not apply is left out. */
  applies(subject: Subject, store: Store): boolean;
  /**
   * Its parts of the one script that inspects the server: POSIX sh that changes nothing. Each runs in a subshell, and
   * once however many applications give the same text. A program that could hang goes through `within`.
   */
  parts?(subject: Subject, store: Store): string[];
  /** A check with parts is judged only when all of them ran to their end. Otherwise its result is unknown. */
  judge(observed: Observed<Memo>): Verdict<Memo>;
}

export interface Observed<Memo> {
  store: Store;
  vault: Vault;
  subject: Subject;
  /** When the round began, in milliseconds since 1970. */
  now: number;
  /** What each of its parts printed. */
  printed: Printed[];
  inspection: ServerInspection | undefined;
  visit: Visit | undefined;
  /** Hallvi was changing what runs, at the round's start or its end. */
  changing: boolean;
  /** From its last verdict about this address and server. */
  memo: Memo | undefined;
}

export interface Verdict<Memo = unknown> {
  /** None leaves the check out of this round. */
  finding?: Omit<Finding, 'check' | 'name'>;
  measures?: Measures;
  /** JSON. */
  memo?: Memo;
}
