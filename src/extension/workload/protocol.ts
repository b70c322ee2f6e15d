import * as z from 'zod';
import type { WorkloadReport } from '../../workload/report.js';

/** With no log, the connection's performance_schema is read. */
export const address = z.object({ log: z.string().optional() });
export type Address = z.infer<typeof address>;

export const intent = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['read', 'advise', 'twin', 'cancel', 'migration']) }),
  z.object({ type: z.enum(['openSql', 'openCase']), rank: z.number() }),
]);
export type Intent = z.infer<typeof intent>;

export interface State {
  /** With only its costliest groups. */
  readonly report: WorkloadReport | null;
  readonly groupCount: number;
  /** What is being done now. */
  readonly working: string | null;
  readonly error: string | null;
}
