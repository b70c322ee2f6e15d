import { compactionLoops } from './compaction-loops.js';
import { duplicateDispatches } from './duplicate-dispatches.js';
import { aborts, stalls } from './endings.js';
import type { Evidence, Finding } from './finding.js';
import { overflows } from './overflows.js';
import { repeatedReads } from './repeated-reads.js';

const DETECTORS = [stalls, aborts, overflows, compactionLoops, repeatedReads, duplicateDispatches];

/** In the order of their calls. */
export function detectFindings(evidence: Evidence): Finding[] {
  return DETECTORS.flatMap((detect) => detect(evidence)).sort((a, b) => a.call - b.call);
}
