import type { Facts } from '../facts/facts.js';
import type { Report } from '../optimizer/report.js';
import type { GroupReport } from './report.js';

/** A group whose sample reads known tables. */
export interface Member {
  readonly group: GroupReport;
  readonly facts: Facts;
  /** Only the costliest are optimized. */
  report?: Report | undefined;
}
