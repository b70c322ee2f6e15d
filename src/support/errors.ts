/** A failure that the user can act on. Hosts show its message alone, with no stack. */
export class UserError extends Error {}

/** A failure that an option can put right. Its message serves every host; the command line adds the flags. */
export class OptionError extends UserError {
  constructor(
    message: string,
    readonly flags: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
