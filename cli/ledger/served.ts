import { type LedgerFile, reportMarkdown, reportOn, type Trace } from '../../controller/ledger/entry.ts';

/** What one `hallvi ledger serve` serves. */
export interface Served {
  ledger: LedgerFile;
  /** From --agent. Every event gets this name, whichever it gives itself. */
  agent: string | undefined;
}

export async function reportText(ledger: LedgerFile, trace: Trace, signal?: AbortSignal): Promise<string> {
  return reportMarkdown(await reportOn(ledger, trace, signal), trace);
}
