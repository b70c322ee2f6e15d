import { groupsOf } from '../../support/groups.js';
import type { ToolUse } from '../model.js';
import { at, type Evidence, type Finding, type NumberedCall } from './finding.js';

interface Start {
  readonly call: NumberedCall;
  readonly tool: ToolUse;
  readonly child: string | undefined;
}

function startsChild({ dispatch, status }: ToolUse): boolean {
  if (!dispatch || dispatch.continues) return false;
  // A request that was refused, or is still being written, started nothing.
  return Boolean(dispatch.child_id) || (status !== 'error' && status !== 'pending');
}

export function duplicateDispatches({ calls, unfinishedChildren }: Evidence): Finding[] {
  const all = calls.flatMap((call) =>
    call.tools.filter(startsChild).map((tool): Start => ({ call, tool, child: tool.dispatch!.child_id })),
  );
  const childrenOf = (starts: Start[]) => starts.flatMap(({ child }) => child ?? []);
  return groupsOf(all, ({ tool }) => `${tool.dispatch!.task} ${tool.dispatch!.agent}`)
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
