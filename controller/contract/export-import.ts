/** Moving Hallvi's own state to another computer. docs/export-and-import.md describes the file. */

/** The body of an import is the file, so its passphrase travels here, URL-encoded. */
export const passphraseHeader = 'hallvi-passphrase';

export interface ImportSummary {
  exportedAt: string;
  applications: string[];
  /** What was changed to suit this computer, and what the owner has to do. */
  notes: string[];
}
