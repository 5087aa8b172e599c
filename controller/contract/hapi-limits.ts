/** The limits of `hallvi hapi`, most of them HAPI Copilot's. */
export const hapiLimits = {
  messageBytes: 262_144,
  argumentBytes: 192_000,
  resultBytes: 64_000,
  /** Below `resultBytes`, to leave room for what stands around them. */
  recordBytes: 60_000,
  excerptBytes: 48_000,
  filePageBytes: 36_000,
  fileWriteBytes: 32_768,
  commandBytes: 50_000,
  jobOutputCharacters: 20_000,
  terminalCharacters: 1_048_576,
  terminalWriteBytes: 65_536,
  olderArgumentBytes: 48_000,
  olderResultBytes: 28_000,
  tasks: 10_000,
} as const;
