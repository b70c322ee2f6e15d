/** How a file differs from what Shardwise would write, and the text that puts it right. */
export interface Repair {
  readonly status: 'drifted' | 'broken';
  readonly problem: string;
  /** Absent when the file is the user's, and only they can mend it. */
  readonly text?: string;
  /** The new text leaves out something that the user may have written. */
  readonly discards?: boolean;
}

export interface ManagedFile {
  readonly path: string;
  /** The text of a new file. */
  readonly fresh: string;
  /** Undefined when the text is as it should be. */
  inspect(text: string): Repair | undefined;
}
