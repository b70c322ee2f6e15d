import * as z from 'zod';
import type { AnalysisAnswer } from '../../analysis/contracts.js';
import type { Row } from '../../analysis/results/statistics.js';
import type { StoredResult } from '../../analysis/results/store.js';

/** A result, or one of its analyses. The commands take this too. */
export const address = z.object({ resultRef: z.string(), analysisRef: z.string().optional() });
export type Address = z.infer<typeof address>;

export const intent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('showRow'), row: z.int().positive(), cited: z.boolean() }),
  z.object({ type: z.literal('openCall'), id: z.string() }),
  z.object({ type: z.enum(['ask', 'resume']) }),
]);
export type Intent = z.infer<typeof intent>;

export interface AnalysisView {
  readonly instruction: string;
  readonly finishedCalls: number;
  readonly calls?: number;
  readonly answer?: AnalysisAnswer;
}

export interface State {
  readonly result: StoredResult | null;
  readonly analysis: AnalysisView | null;
  readonly page: { readonly first: number; readonly rows: readonly Row[]; readonly cited: boolean } | null;
  readonly error: string | null;
}
