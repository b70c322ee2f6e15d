/** A failure that the user can act on. Hosts show its message alone, with no stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
