import { contextTotalOf } from '../model.js';
import { isCompaction, totalsOf } from '../totals.js';
import { at, type Evidence, type Finding, type NumberedCall } from './finding.js';

const FEW_CALLS = 4;

/** OpenCode compacts by itself only at its limit, so doing it again soon means the context is back there. */
export function compactionLoops({ calls }: Evidence): Finding[] {
  const runs: NumberedCall[][] = [];
  let callsSince = Infinity;
  for (const call of calls) {
    if (call.kind === 'call') {
      if (call.usage && contextTotalOf(call.usage) > 0) callsSince++;
    } else if (call.kind === 'manual_compaction') {
      callsSince = Infinity;
    } else if (isCompaction(call)) {
      if (callsSince <= FEW_CALLS) runs.at(-1)!.push(call);
      else runs.push([call]);
      callsSince = 0;
    }
  }

  return runs
    .filter((run) => run.length > 1)
    .map((run) => {
      const [first, last] = [run[0]!, run.at(-1)!];
      const spent = totalsOf(calls.filter(({ number }) => number >= first.number && number <= last.number));
      const tokens = spent.sum_effective + spent.output;
      return { kind: 'compaction_loop', ...at(first), count: run.length, tokens, cost: spent.cost };
    });
}
