import { promptTokens, type Usage } from '../models/model.js';
import type { Call } from './model.js';

export interface Totals {
  api_calls: number;
  peak_effective: number;
  peak_context_total: number;
  sum_effective: number;
  output: number;
  compactions: number;
  cache_read: number;
  cache_write: number;
  cost: number;
}

/** All that totals need to know about a call. */
export type Tally = Pick<Call, 'kind' | 'ending' | 'inherited' | 'usage' | 'cost'>;

export function noTotals(): Totals {
  return {
    api_calls: 0,
    peak_effective: 0,
    peak_context_total: 0,
    sum_effective: 0,
    output: 0,
    compactions: 0,
    cache_read: 0,
    cache_write: 0,
    cost: 0,
  };
}

export function isCompaction(call: Pick<Call, 'kind' | 'ending'>): boolean {
  return call.kind !== 'call' && call.ending === 'finished';
}

export function addCall(totals: Totals, call: Tally): void {
  if (call.inherited) return;
  if (isCompaction(call)) totals.compactions++;
  totals.cost += call.cost;
  if (call.usage) addUsage(totals, call.usage);
}

function addUsage(totals: Totals, usage: Usage): void {
  const effective = promptTokens(usage);
  totals.api_calls++;
  totals.peak_effective = Math.max(totals.peak_effective, effective);
  totals.peak_context_total = Math.max(totals.peak_context_total, effective + usage.output);
  totals.sum_effective += effective;
  totals.output += usage.output;
  totals.cache_read += usage.cache_read;
  totals.cache_write += usage.cache_write;
}

export function totalsOf(calls: readonly Tally[]): Totals {
  const totals = noTotals();
  for (const call of calls) addCall(totals, call);
  return totals;
}

/** Peaks stay peaks; everything else adds up. */
export function mergeTotals(a: Totals, b: Totals): Totals {
  return {
    api_calls: a.api_calls + b.api_calls,
    peak_effective: Math.max(a.peak_effective, b.peak_effective),
    peak_context_total: Math.max(a.peak_context_total, b.peak_context_total),
    sum_effective: a.sum_effective + b.sum_effective,
    output: a.output + b.output,
    compactions: a.compactions + b.compactions,
    cache_read: a.cache_read + b.cache_read,
    cache_write: a.cache_write + b.cache_write,
    cost: a.cost + b.cost,
  };
}
