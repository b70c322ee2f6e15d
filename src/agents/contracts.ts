import * as z from 'zod';
import type { Relation } from '../catalog/catalog.js';
import type { DistributedContext } from '../catalog/shard-evidence.js';
import type { Target } from '../engines/engine.js';
import type { Plan } from '../engines/plan.js';
import type { ShardRouting } from '../facts/routing/routing.js';
import type { Baseline } from '../gate/measurements.js';
import { verdictSchema, type Verdict } from '../gate/verdict.js';
import type { Failure } from '../models/model.js';
import type { SqlMode } from '../sql/mode.js';
import type { Language } from '../support/language.js';

export const DML_SKILL = 'sql-distributed-dml-rewrite';
export const INDEX_SKILL = 'sql-distributed-ddl-index';

// Models give prose as a string, a list or an object. Its form decides nothing, so it is not worth a repair.
function asProse(value: unknown): string {
  if (Array.isArray(value)) return value.map(asProse).join(' ');
  if (typeof value === 'string') return value;
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return JSON.stringify(value);
  return Object.entries(value)
    .map(([key, each]) => `${key}: ${asProse(each)}`)
    .join('; ');
}
const prose = z.preprocess(asProse, z.string()).default('');
const proseList = z
  .preprocess((value) => [value].flat().map(asProse).filter(Boolean), z.array(z.string()))
  .default([]);

/** `sql-dis-rule-match`. The host fills in `matched_rule_entries`. */
export const ruleMatchSchema = z.object({ matched_rule_ids: z.array(z.string()) });
export type RuleMatch = z.infer<typeof ruleMatchSchema>;

/** `sql-dis-skill-analysis` */
export const routingSchema = z.object({
  skills: z.array(z.enum([DML_SKILL, INDEX_SKILL])),
  needs_dml_rewrite: z.boolean(),
  needs_index_evidence: z.boolean(),
  reason: prose,
  missing_context: proseList,
});
export type Routing = z.infer<typeof routingSchema>;

export function skillsOf(
  needs: Pick<Routing, 'needs_dml_rewrite' | 'needs_index_evidence'>,
): Routing['skills'] {
  const skills: Routing['skills'] = [];
  if (needs.needs_dml_rewrite) skills.push(DML_SKILL);
  if (needs.needs_index_evidence) skills.push(INDEX_SKILL);
  return skills;
}

/** `sql-dis-dml-advisor` */
export const dmlAdviceSchema = z.object({
  /** The input when nothing is safe. */
  dml_candidate_sql: z.string().min(1),
  optimization_strategy: prose,
  risk_assessment: prose,
  estimated_improvement: prose,
  missing_context: proseList,
});
export type DmlAdvice = z.infer<typeof dmlAdviceSchema>;

/** `sql-dis-index-advisor` */
export const indexAdviceSchema = z.object({
  create_index_ddl: z.array(z.string()),
  index_scope_declaration: prose,
  hit_path: prose,
  redundancy_check: prose,
  missing_context: proseList,
});
export type IndexAdvice = z.infer<typeof indexAdviceSchema>;

/** `sql-dis-review` */
export const reviewSchema = z.object({ verdict: verdictSchema, reasons: proseList });
export type Review = z.infer<typeof reviewSchema>;

/** One `## RULE_ID` section of the library, verbatim. */
export interface RuleEntry {
  readonly id: string;
  readonly text: string;
}

export interface BriefRelation {
  readonly relation: Relation;
  /** The columns that the statement uses; all of them under a `*`. */
  readonly used: readonly string[];
}

/** A candidate, whoever proposed it, and how it fared. */
export interface Attempt {
  readonly sql: string;
  readonly create_index_ddl: readonly string[];
  /** Absent while it has yet to pass the gate, as for this round's built-in candidates. */
  readonly verdict?: Verdict;
  /** Why it failed, in English. Never a row value. */
  readonly reason?: string;
  /** The generated rows on which it differs from the original, as INSERT statements. */
  readonly witness?: string;
  readonly speedup?: number;
  readonly plan?: Plan;
}

/** All that a sub-agent may be told. Each takes what it needs and what fits its budget. */
export interface Brief {
  readonly language: Language;
  readonly round: number;
  /** This round's input: the original, or the best so far. */
  readonly sql: string;
  readonly mode?: SqlMode;
  readonly target: Target;
  readonly relations: readonly BriefRelation[];
  /** The plan of `sql`. */
  readonly plan?: Plan;
  /** Of the original. */
  readonly baseline?: Pick<Baseline, 'ms' | 'timed_out' | 'rows' | 'rows_examined'>;
  readonly distributed: DistributedContext;
  readonly routes?: ShardRouting;
  /** Empty until the rules have been matched. */
  readonly matched: readonly RuleEntry[];
  /** Every id in the library, to tell a real one from an invented one. */
  readonly ruleIds: readonly string[];
  /** Oldest first. */
  readonly attempts: readonly Attempt[];
}

/** A rule that passed the prefilter. */
export interface Prefiltered extends RuleEntry {
  /** What its guards found. Absent for a rule of the user's, whose conditions are prose. */
  readonly holds?: boolean;
}

/** The candidate that is about to be reported, with its measured verdict. */
export interface UnderReview extends Attempt {
  readonly original: string;
  readonly verdict: Verdict;
  /** The SQL is unchanged, or came from built-in rules alone. */
  readonly byRule: boolean;
}

interface Call {
  readonly agent: string;
  readonly round: number;
}

export interface AdvisorRecord {
  readonly failures: (Call & { readonly kind: Failure; readonly message: string })[];
  /** Proposals that broke their contract, verbatim. They are shown, and never run. */
  readonly refused: (Call & {
    readonly sql?: string;
    readonly create_index_ddl?: string[];
    readonly reason: string;
  })[];
}

/**
 * The sub-agents of one case. A method gives undefined when the model was not worth asking or failed, and then
 * the built-in result stands. It rejects only when cancelled.
 */
export interface Advisors {
  matchRules(brief: Brief, prefiltered: readonly Prefiltered[]): Promise<RuleMatch | undefined>;
  /** May add an advisor to the built-in choice, and never drops one. */
  route(brief: Brief, builtIn: Routing): Promise<Routing | undefined>;
  rewrite(brief: Brief): Promise<DmlAdvice | undefined>;
  index(brief: Brief): Promise<IndexAdvice | undefined>;
  /** Its verdict is never above the measured one. */
  review(brief: Brief, candidate: UnderReview): Promise<Review | undefined>;
  /** What has gone wrong so far. */
  record(): AdvisorRecord;
}
