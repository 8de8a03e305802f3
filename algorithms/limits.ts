/** The largest job that any algorithm takes on. docs/services.md states these figures. */
export const limits = {
  parameters: 1_000,
  trials: 100_000,
  suggestions: 10_000,
  /** Suggestions times parameters in one reply. */
  replyValues: 1_000_000,
  /** Entries of all lists together. */
  listEntries: 100_000,
  settings: 1_000,
} as const;
