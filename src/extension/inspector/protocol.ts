import * as z from 'zod';
import type { Report } from '../../optimizer/report.js';
import type { TokenGraph } from '../../sessions/graph.js';
import type { Case } from '../optimize/case.js';

export const address = z.object({
  /** A run of this window. After a reload it is gone, and `cases` are read from the history. */
  run: z.string().optional(),
  cases: z.array(z.string()),
  selected: z.string().optional(),
});
export type Address = z.infer<typeof address>;

export const intent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('select'), position: z.int() }),
  /** Without a candidate's id, these mean the answer. */
  z.object({ type: z.enum(['apply', 'preview', 'copy']), candidate: z.string().optional() }),
  z.object({ type: z.enum(['accept', 'copyWitness']), candidate: z.string() }),
  z.object({ type: z.literal('confirmKey'), table: z.string() }),
  z.object({ type: z.literal('askOperator'), operator: z.string() }),
  z.object({ type: z.literal('askError'), error: z.string() }),
  z.object({ type: z.literal('openCall'), id: z.string() }),
  z.object({
    type: z.enum([
      'applyAll',
      'migrate',
      'migrateAll',
      'export',
      'reveal',
      'cancel',
      'again',
      'resume',
      'twin',
      'connect',
      'pastePlan',
      'changeValues',
      'chooseModel',
      'editConnection',
      'cleanUp',
    ]),
  }),
]);
export type Intent = z.infer<typeof intent>;

/** A line of the list that a run of several statements shows. */
export interface Row extends Pick<Case, 'line' | 'status'>, Partial<Pick<Report, 'verdict'>> {
  readonly title: string;
  readonly headline?: string;
  readonly appliable: boolean;
  readonly indexed: boolean;
}

export interface About extends Omit<Case, 'report' | 'steps' | 'origin'> {
  /** The name of the file that it came from. Without one, it cannot be applied or run again. */
  readonly file?: string;
  readonly whole: boolean;
  readonly branches?: readonly string[];
}

export interface State {
  readonly rows: readonly Row[];
  readonly selected: number;
  /** The selected case, in parts, so that a new step does not send the plans again. */
  readonly about: About | null;
  readonly report: Report | null;
  readonly steps: Case['steps'];
  readonly graph: TokenGraph | null;
  readonly trusted: boolean;
  /** The cases at the address have been deleted. */
  readonly gone: boolean;
}

export type Send = (intent: Intent) => void;
