import * as z from 'zod';
import type { TokenGraph } from '../../sessions/graph.js';
import type { Limits, SessionInfo } from '../../sessions/model.js';
import type { Exchange } from '../../sessions/stores/store.js';
import type { Totals } from '../../sessions/totals.js';
import type { SessionDetail } from '../../sessions/tree.js';

export const address = z.object({
  /** Empty for this machine's own logs. */
  paths: z.array(z.string()),
  /** The session or call that is open. Without it, the list shows. */
  id: z.string().optional(),
  compare: z.string().optional(),
  limits: z.object({ context: z.number().positive(), output: z.number().optional() }).optional(),
});
export type Address = z.infer<typeof address>;

export const intent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('open'), id: z.string() }),
  z.object({ type: z.literal('follow'), on: z.boolean() }),
  z.object({
    type: z.enum([
      'list',
      'refresh',
      'scan',
      'chooseLogs',
      'localLogs',
      'setLimits',
      'compare',
      'endCompare',
      'export',
    ]),
  }),
]);
export type Intent = z.infer<typeof intent>;

export interface ListRow extends Pick<SessionInfo, 'id' | 'title' | 'agent' | 'directory' | 'updated'> {
  readonly root: string;
  /** The file or folder that holds it. */
  readonly store: string;
}

/** Those of a root cover its whole tree. */
export type ListTotals = Pick<Totals, 'api_calls' | 'peak_context_total' | 'cost'> & {
  readonly tokens: number;
  readonly agent: string | null;
};

export type SessionView = Omit<SessionDetail, 'calls'> & { readonly graph: TokenGraph };

export interface TreeView {
  /** Each before its children. */
  readonly sessions: SessionView[];
  readonly stores: string[];
  readonly skipped: number;
}

export interface Selection {
  readonly session: string;
  readonly call: string | null;
}

export interface State {
  readonly paths: string[];
  /** Null until they are read, like the three after them. */
  readonly rows: ListRow[] | null;
  readonly totals: Record<string, ListTotals> | null;
  /** The kinds of finding in each root's tree. */
  readonly findings: Record<string, SessionDetail['findings'][number]['kind'][]> | null;
  readonly tree: TreeView | null;
  readonly selection: Selection | null;
  readonly exchange: Exchange | null;
  readonly compared: SessionView | null;
  readonly limits: Limits | null;
  readonly following: boolean;
  readonly skipped: number;
  readonly unreadable: readonly string[];
  readonly error: string | null;
}
