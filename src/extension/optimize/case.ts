import * as z from 'zod';
import type { Report } from '../../optimizer/report.js';
import { STEPS } from '../../optimizer/request.js';
import { statementSchema } from '../statements/statement.js';

const stepSchema = z.object({ step: z.enum(STEPS), round: z.number(), message: z.string(), at: z.number() });
export type StepRecord = z.infer<typeof stepSchema>;

/** Where a case came from, so that it can be applied and run again. */
const originSchema = z.object({
  uri: z.string(),
  statement: statementSchema,
  twin: z.boolean().optional(),
  accepted: z.array(z.string()).optional(),
  proposals: z.array(z.string()).optional(),
});
export type Origin = z.infer<typeof originSchema>;

/** `editor.json` in a case's folder: what only the editor knows. */
export const editorFileSchema = z.object({ origin: originSchema, steps: z.array(stepSchema) });
export const EDITOR_FILE = 'editor.json';

/** One statement's run, live or from the history. */
export interface Case {
  readonly sql: string;
  readonly line: number;
  readonly status:
    'waiting' | 'running' | 'completed' | 'cancelled' | 'failed' | 'interrupted' | 'manual_intervention';
  readonly steps: readonly StepRecord[];
  readonly id?: string;
  readonly report?: Report;
  readonly error?: string;
  /** It was started on the workspace's connection. */
  readonly connected?: boolean;
  /** What the editor has to add to the report. */
  readonly notes?: readonly string[];
  /** Absent for a case of the command line. */
  readonly origin?: Origin;
}
