import { promptTokens } from '../../models/model.js';
import { compactionLine, lowestLineOfV2 } from '../limits.js';
import { type Call, contextTotalOf, roughTokens } from '../model.js';
import { at, type Evidence, type Finding } from './finding.js';

/** OpenCode's own prompt and tools leave little room in a smaller window. */
const SMALLEST_WINDOW = 16_384;
/** Allows for our estimate of new text being lower than OpenCode's. */
const FAR_BELOW = 0.85;

export function overflows(evidence: Evidence): Finding[] {
  const refused = evidence.calls.filter((call) => call.ending === 'too_long');
  return [
    ...refused.map((call) => ({ kind: 'overflow', ...at(call), reason: 'refused' }) as const),
    ...untracedRefusals(evidence),
    ...pastLimit(evidence),
  ];
}

/** One finding, at the first such call. A session may change its model, and the limit is the last one's. */
function pastLimit({ calls, limits }: Evidence): Finding[] {
  if (!limits) return [];
  const model = calls.findLast((call) => call.kind === 'call')?.model;
  const over = calls.filter(
    (call) => call.model === model && call.usage && contextTotalOf(call.usage) > limits.context,
  );
  const [first] = over;
  if (!first) return [];
  const tokens = contextTotalOf(first.usage!);
  return [
    {
      kind: 'overflow',
      ...at(first),
      reason: 'over_limit',
      tokens,
      limit: limits.context,
      count: over.length,
    },
  ];
}

/** 2.x keeps no trace of a refused call that it recovered from, but for compacting far below its line. */
function untracedRefusals({ session, calls, limits }: Evidence): Finding[] {
  if (session.source !== 'opencode-2') return [];
  const knownLine = limits && compactionLine(session.source, limits);
  return calls.flatMap((call, index): Finding | [] => {
    const before = calls[index - 1];
    if (call.kind !== 'auto_compaction' || before?.kind !== 'call' || !before.usage) return [];
    // A change to a smaller model explains an early compaction.
    if (call.model && call.model !== before.model) return [];
    const line = knownLine ?? lowestPossibleLine(calls, before.model);
    return pressureAfter(before, call) < line * FAR_BELOW
      ? { kind: 'overflow', ...at(call), reason: 'inferred' }
      : [];
  });
}

/** The line lies above any context that went on uncompacted, in a window that took the largest prompt. */
function lowestPossibleLine(calls: readonly Call[], model: string): number {
  let window = SMALLEST_WINDOW;
  let survived = 0;
  for (const [index, call] of calls.entries()) {
    if (call.model !== model || call.kind !== 'call' || !call.usage) continue;
    window = Math.max(window, promptTokens(call.usage));
    const next = calls[index + 1];
    if (next?.kind === 'call' && next.model === model)
      survived = Math.max(survived, contextTotalOf(call.usage));
  }
  return Math.max(survived, lowestLineOfV2(window));
}

function pressureAfter(call: Call, next: Call): number {
  const characters = call.tools.reduce((sum, tool) => sum + tool.result_characters, next.user_characters);
  return contextTotalOf(call.usage!) + roughTokens(characters);
}
