import type { ToolUse } from '../model.js';
import { at, type Evidence, type Finding, type NumberedCall } from './finding.js';

interface Start {
  readonly call: NumberedCall;
  readonly tool: ToolUse;
  readonly child: string | undefined;
}

export function duplicateDispatches({ calls, unfinishedChildren }: Evidence): Finding[] {
  const byTask = new Map<string, Start[]>();
  for (const call of calls) {
    for (const tool of call.tools) {
      const { dispatch, status } = tool;
      if (!dispatch || dispatch.continues) continue;
      // A request that was refused, or is still being written, started nothing.
      if (!dispatch.child_id && (status === 'error' || status === 'pending')) continue;
      const key = `${dispatch.task} ${dispatch.agent}`;
      if (!byTask.has(key)) byTask.set(key, []);
      byTask.get(key)!.push({ call, tool, child: dispatch.child_id });
    }
  }

  const childrenOf = (starts: Start[]) => starts.flatMap(({ child }) => child ?? []);
  return [...byTask.values()]
    .filter((starts) => starts.length > 1)
    .map((starts) => {
      const last = starts.at(-1)!;
      // Twins that one call started side by side have not replaced each other.
      const replaced = starts.filter(({ call }) => call !== last.call);
      return {
        kind: 'duplicate_dispatch',
        ...at(starts[1]!.call),
        agent: last.tool.dispatch!.agent,
        task: last.tool.target,
        count: starts.length,
        child_ids: childrenOf(starts),
        orphans: childrenOf(replaced).filter((child) => unfinishedChildren.has(child)),
      };
    });
}
