import type { Call, ToolUse } from '../model.js';
import { at, type Evidence, type Finding } from './finding.js';

/** OpenCode saves no text while it streams, so only age tells a stall from a slow answer. */
const STALLED_AFTER_MS = 3 * 60_000;

function isRunning({ status }: ToolUse): boolean {
  return status === 'running' || status === 'pending';
}

/** The sub-agents that an open call waits for. */
export function awaitedBy(call: Call): NonNullable<ToolUse['dispatch']>[] {
  if (call.ending !== 'open') return [];
  return call.tools.flatMap((tool) => (tool.status === 'running' && tool.dispatch) || []);
}

export function stalls({ calls, now }: Evidence): Finding[] {
  return calls.flatMap((call): Finding | [] => {
    const stall = { kind: 'stalled', ...at(call), since: call.updated } as const;
    if (call.ending === 'timed_out' || call.ending === 'cut_short') return { ...stall, reason: call.ending };
    const isSilent = call.ending === 'open' && !call.usage && now - call.updated >= STALLED_AFTER_MS;
    if (isSilent && awaitedBy(call).length === 0) {
      return { ...stall, reason: 'silent', tool: call.tools.find(isRunning)?.name };
    }
    return call.retried ? { ...stall, reason: 'retried' } : [];
  });
}

export function aborts({ calls }: Evidence): Finding[] {
  return calls.filter((call) => call.ending === 'aborted').map((call) => ({ kind: 'aborted', ...at(call) }));
}
