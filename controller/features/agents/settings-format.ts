/** One server in a host's settings. */
export type Entry = Record<string, unknown>;

/** The key that holds the servers, and the server's name. */
export type EntryPath = readonly [key: string, name: string];

export interface SettingsFormat {
  /** Throws an error that says where the text stops making sense. */
  parse(text: string): Entry;
  /** The text with that entry set, or removed if there is none. Everything else keeps its bytes. */
  edit(text: string, path: EntryPath, entry: Entry | undefined): string;
}

export function isTable(value: unknown): value is Entry {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
