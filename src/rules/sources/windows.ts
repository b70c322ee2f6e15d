import type { Facts } from '../../facts/facts.js';
import { windowCallsOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { Call, Select } from '../../sql/tree.js';

/** A window call's keys and frame, with those of the named window that it builds on. */
export function windowOf(select: Select, { over }: Call) {
  const chain = [over!];
  while (chain.length <= select.windows.length) {
    const base = select.windows.find(({ name }) => name!.key === chain.at(-1)!.base?.key);
    if (!base) break;
    chain.push(base);
  }
  return {
    partitionBy: chain.flatMap(({ partitionBy }) => partitionBy),
    orderBy: chain.flatMap(({ orderBy }) => orderBy),
    frame: chain.map(({ frame }) => frame).join(''),
  };
}

/** How many rows before and after its own a window call reads, besides those that tie with it. */
function reachOf({ name, args: [, step] }: Call, frame: string): [number, number] {
  const steps = !step ? 1 : step.kind === 'literal' && step.type === 'integer' ? Number(step.value) : NaN;
  if (name === 'LAG' || name === 'LEAD')
    return !(steps >= 0) ? [Infinity, Infinity] : name === 'LAG' ? [steps, 0] : [0, steps];
  if (/^(NTILE|PERCENT_RANK|CUME_DIST)$/.test(name)) return [Infinity, Infinity];
  if (!frame || /^(ROW_NUMBER|RANK|DENSE_RANK)$/.test(name)) return [Infinity, 0];
  const [, before, after = '0'] =
    /^ROWS (?:BETWEEN )?(\d+) PRECEDING(?: AND (?:CURRENT ROW|(\d+) FOLLOWING))?$/.exec(frame) ?? [];
  return before ? [Number(before), Number(after)] : [Infinity, frame.includes('FOLLOWING') ? Infinity : 0];
}

/** How many rows with a lower and with a higher value of a column the windows of a SELECT read for each row. */
export function reachAlong(
  facts: Facts,
  select: Select,
  column: SourceColumn,
): { below: number; above: number } {
  const reaches = windowCallsOf(select).map((call) => {
    const {
      partitionBy,
      orderBy: [first],
      frame,
    } = windowOf(select, call);
    if (!first || facts.columnOf(first.expression) !== column) return [Infinity, Infinity];
    // The previous row of a partition may lie any distance away.
    const reach = reachOf(call, frame).map((rows) => (rows > 0 && partitionBy.length > 0 ? Infinity : rows));
    return first.descending ? reach.toReversed() : reach;
  });
  return {
    below: Math.max(0, ...reaches.map(([below]) => below!)),
    above: Math.max(0, ...reaches.map(([, above]) => above!)),
  };
}
