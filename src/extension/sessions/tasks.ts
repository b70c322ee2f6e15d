import { setImmediate as nextTurn } from 'node:timers/promises';
import { exportTree } from '../../sessions/export.js';
import { graphOf } from '../../sessions/graph.js';
import { SessionLogs, type SessionSummary } from '../../sessions/logs.js';
import type { Limits } from '../../sessions/model.js';
import { mergeTotals, type Totals } from '../../sessions/totals.js';
import { TreeReader } from '../../sessions/tree.js';
import type { Job } from '../worker/job.js';
import type { ListRow, ListTotals, State, TreeView } from './protocol.js';

interface Source {
  readonly paths: string[];
  readonly limits?: Limits | undefined;
}
type Target = Source & { readonly id: string };

/** Reports the rows at once, and returns their totals, which take a pass over every message. */
export function list({ paths }: Source, { signal, progress }: Job<ListRow[]>) {
  return SessionLogs.use(paths, async (logs) => {
    const rows = logs.roots.flatMap((root) =>
      logs.treeOf(root).map(({ session }): ListRow => {
        const { id, title, agent, directory, updated } = session;
        return { id, title, agent, directory, updated, root: root.id, store: logs.pathOf(session) };
      }),
    );
    progress(rows);
    const totals = listTotals(rows, await logs.summaries(signal));
    return { totals, skipped: logs.skipped, unreadable: logs.unreadable };
  });
}

function listTotals(
  rows: readonly ListRow[],
  summaries: readonly SessionSummary[],
): Record<string, ListTotals> {
  const own = new Map(summaries.map((summary) => [summary.id, summary]));
  const shown = new Map<string, Totals>(own);
  for (const { id, root } of rows)
    if (id !== root) shown.set(root, mergeTotals(shown.get(root)!, own.get(id)!));
  return Object.fromEntries(
    Array.from(shown, ([id, { api_calls, peak_context_total, cost, sum_effective, output }]) => [
      id,
      { api_calls, peak_context_total, cost, tokens: sum_effective + output, agent: own.get(id)!.agent },
    ]),
  );
}

/** Reads every tree. */
export function scan({ paths, limits }: Source, { signal }: Job) {
  return SessionLogs.use(paths, async (logs) => {
    const reader = new TreeReader(logs, limits);
    const kinds: NonNullable<State['findings']> = {};
    for (const root of logs.roots) {
      const findings = (await reader.read(root)).flatMap((session) => session.findings);
      kinds[root.id] = [...new Set(findings.map(({ kind }) => kind))];
      await nextTurn();
      signal.throwIfAborted();
    }
    return kinds;
  });
}

/** The whole tree that holds a session or call. */
export function tree({ paths, limits, id }: Target): Promise<TreeView> {
  return SessionLogs.use(paths, async (logs) => {
    const details = await new TreeReader(logs, limits).read(logs.rootOf(logs.find(id)));
    logs.requireReadable(details);
    return {
      sessions: details.map((detail) => ({ ...detail, calls: undefined, graph: graphOf(detail, details) })),
      stores: [...new Set(details.map((detail) => logs.pathOf(detail)))],
      skipped: logs.skipped,
    };
  });
}

export function exchange({ paths, id }: Target) {
  return SessionLogs.use(paths, (logs) => logs.exchange(id));
}

export function save({ paths, limits, id, file }: Target & { readonly file: string }): Promise<void> {
  return SessionLogs.use(paths, async (logs) =>
    exportTree(await new TreeReader(logs, limits).read(logs.find(id)), file),
  );
}
