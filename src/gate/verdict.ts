import * as z from 'zod';
import type { Confirmation } from './measurements.js';

export const verdictSchema = z.enum([
  'approved',
  'below_threshold',
  'no_gain',
  'functional_risk',
  'unmeasured',
  'unsupported',
]);
export type Verdict = z.infer<typeof verdictSchema>;

export interface Evidence {
  /** Undefined when there was nothing to time on. */
  readonly confirmation?: Confirmation | undefined;
  /** The precheck or the counterexample search rejected it. */
  readonly refuted: boolean;
  /** Its rules' conditions or the counterexample search vouch for it, where the real data cannot decide. */
  readonly vouchedFor: boolean;
  /** The share of the original's time that must be saved. */
  readonly thresholdPercent: number;
}

export function verdictOf({ confirmation, refuted, vouchedFor, thresholdPercent }: Evidence): Verdict {
  if (refuted) return 'functional_risk';
  if (!confirmation) return 'unmeasured';
  const { outcome, timing } = confirmation;
  if (outcome === 'different' || outcome === 'failed') return 'functional_risk';
  if (outcome === 'undecided' && !vouchedFor) return 'functional_risk';
  if (!timing?.beyond_noise) return 'no_gain';
  return timing.speedup * (100 - thresholdPercent) >= 100 ? 'approved' : 'below_threshold';
}

/** From best to worst. */
const RANKS: readonly Verdict[] = ['approved', 'below_threshold', 'unmeasured', 'no_gain', 'functional_risk'];

/** A review may lower a measured verdict, never raise it, and cannot take a measurement back. */
export function lowerVerdict(measured: Verdict, reviewed: Verdict): Verdict {
  if (measured === 'unsupported' || reviewed === 'unmeasured') return measured;
  return RANKS.indexOf(reviewed) > RANKS.indexOf(measured) ? reviewed : measured;
}
