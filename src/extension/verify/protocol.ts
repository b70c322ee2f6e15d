import * as z from 'zod';
import type { SearchOutcome } from '../../gate/counterexample/outcome.js';
import { statementSchema } from '../statements/statement.js';

export const address = z.object({
  uri: z.string(),
  original: statementSchema,
  rewrite: z.string(),
  /** Set when the user has just asked. A page that comes back after a reload runs nothing by itself. */
  start: z.boolean(),
});
export type Address = z.infer<typeof address>;

export const intent = z.object({ type: z.enum(['again', 'cancel', 'copyWitness', 'time']) });
export type Intent = z.infer<typeof intent>;

export interface State {
  readonly pair: readonly [string, string] | null;
  readonly running: boolean;
  readonly outcome: SearchOutcome | null;
  readonly error: string | null;
}
