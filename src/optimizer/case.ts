import type { Advisors, Routing, RuleEntry } from '../agents/contracts.js';
import type { DistributedContext } from '../catalog/shard-evidence.js';
import type { Facts } from '../facts/facts.js';
import type { Baseline } from '../gate/measurements.js';
import type { Language } from '../support/language.js';
import type { Board } from './board.js';
import type { CaseStore } from './case-store.js';
import type { Proposer } from './proposer.js';
import type { Report } from './report.js';
import type { OptimizeHost, OptimizeRequest, Step } from './request.js';
import type { Library } from './rule-match.js';
import type { Lab } from './search/lab.js';
import type { Settings } from './settings.js';

/** The work on one statement. The steps read it, and fill in the fields that are not read-only. */
export interface Case {
  readonly request: OptimizeRequest;
  readonly host: OptimizeHost;
  readonly settings: Settings;
  readonly language: Language;
  readonly line: number;
  readonly store: CaseStore;
  readonly library: Library;
  readonly facts: Facts;
  readonly board: Board;
  readonly proposer: Proposer;
  readonly advisors: Advisors | undefined;
  readonly warnings: string[];
  readonly rounds: Report['rounds'];
  readonly step: (step: Step, detail?: string) => void;
  /** Hands the report so far to the host. */
  readonly publish: () => Promise<void>;

  evidence: Report['evidence'];
  distributed: DistributedContext;
  baseline?: Baseline;
  /** Absent when nothing can be run. */
  lab?: Lab;
  /** Why the statement's text must stay as it is. */
  leftAlone?: string;
  matched: readonly RuleEntry[];
  routing?: Routing;
  stopReason?: Report['stop_reason'];
}
