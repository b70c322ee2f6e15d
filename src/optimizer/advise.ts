import type { DmlAdvice, IndexAdvice } from '../agents/contracts.js';
import { missingContextOf } from '../catalog/shard-context.js';
import { precheckIndex } from '../gate/precheck-index.js';
import { precheck } from '../gate/precheck.js';
import { rounded } from '../gate/timing.js';
import { parseStatement } from '../sql/parse.js';
import { placeholderNames } from '../sql/placeholders.js';
import type { Localized } from '../support/language.js';
import { settle } from './board.js';
import type { Case } from './case.js';
import { isOut, type Entry, type PlannedIndex, type Proposal } from './entry.js';
import { ddlOfIndex } from './reporting/indexes.js';

function refuse(entry: Entry, reason: Localized): void {
  entry.precheck = reason;
  settle(entry, 'rejected', reason);
}

/** Puts a rewrite on the board and prechecks it. Undefined when it was there already. */
export async function admit(work: Case, proposal: Proposal): Promise<Entry | undefined> {
  const { board, facts, request } = work;
  const before = board.entries.length;
  const entry = board.add(proposal);
  if (board.entries.length === before) return undefined;
  const refusal = await precheck(facts, entry.sql, entry.origin === 'rules');
  if (refusal) refuse(entry, refusal);
  else if (work.leftAlone) refuse(entry, { en: work.leftAlone, zh: work.leftAlone });
  else if (entry.assumptions.some(({ rule }) => !request.accepted?.includes(rule)))
    settle(entry, 'conditional');
  return entry;
}

/** A text that no rule wrote. Its unnamed placeholders are taken to keep the order that they have in `input`. */
export async function admitText(work: Case, input: Proposal, proposal: Omit<Proposal, 'placeholders'>) {
  if (proposal.sql === input.sql || proposal.sql === work.board.original.sql) return undefined;
  const entry = await admit(work, {
    ...proposal,
    placeholders: input.placeholders,
    assumptions: input.assumptions,
  });
  if (!entry || isOut(entry)) return entry;
  const statement = parseStatement(entry.sql, work.facts.mode);
  const isNamed = (name: string) => !/^\d+$/.test(name);
  entry.placeholders = placeholderNames(statement).map((name, at) =>
    isNamed(name) ? name : (input.placeholders[at] ?? name),
  );
  entry.steering = /\/\*\+|\b(STRAIGHT_JOIN|(USE|FORCE|IGNORE)\s+(INDEX|KEY))\b/i.test(entry.sql);
  return entry;
}

export function admitRewriteAdvice(work: Case, input: Proposal, advice: DmlAdvice) {
  const { dml_candidate_sql: sql, optimization_strategy: strategy, risk_assessment: risk } = advice;
  const cited = work.matched.filter(({ id }) => strategy.includes(id)).map(({ id }) => id);
  const rules = [...new Set([...(input.rules ?? []), ...cited])];
  return admitText(work, input, { origin: 'model', sql, strategy, rules, risks: risk ? [risk] : [] });
}

/** A model's indexes become one candidate with the round's input, and are offered to every other statement. */
export function admitIndexAdvice(work: Case, input: Proposal, advice: IndexAdvice): Entry[] {
  const { board, proposer, facts } = work;
  const proposal: Proposal = { ...input, origin: 'model', strategy: advice.hit_path, indexes: [] };
  const accepted = new Map<string, PlannedIndex>();
  for (const ddl of advice.create_index_ddl) {
    const reading = precheckIndex(facts, ddl);
    if ('refusal' in reading) refuse(board.add({ ...proposal, ddl: [ddl] }), reading.refusal);
    else
      accepted.set(
        ddl,
        proposer.plan({ definition: reading.index, origin: 'model', hitPath: advice.hit_path }),
      );
  }
  if (accepted.size === 0) return [];
  const indexes = [...new Set(accepted.values())];
  proposer.extra.push(...indexes.filter((index) => !proposer.extra.includes(index)));
  const before = board.entries.length;
  const entry = board.add({ ...proposal, indexes, ddl: [...accepted.keys()] });
  return board.entries.length > before ? [entry] : [];
}

/** Proposals that broke their contract are shown, and never run. */
export function admitRefused({ advisors, board }: Case, input: Proposal): void {
  for (const { sql = input.sql, create_index_ddl: ddl = [], reason, round } of advisors?.record().refused ??
    []) {
    if (round !== board.round) continue;
    const entry = board.add({ origin: 'model', sql, placeholders: [], ddl });
    refuse(entry, { en: reason, zh: reason });
  }
}

/** What the rules came to, in the contract of `sql-dis-dml-advisor`. */
export function builtInRewriteAdvice(work: Case, input: Proposal, fresh: readonly Entry[]): DmlAdvice {
  const first = fresh.find(({ status, indexes }) => status === 'pending' && indexes.length === 0);
  return {
    dml_candidate_sql: first?.sql ?? input.sql,
    optimization_strategy: first ? `${first.rules.join(', ')}: ${first.strategy}` : '',
    risk_assessment: first?.risks.join(' ') ?? '',
    estimated_improvement: first
      ? `${rounded(work.proposer.costOf(input) / work.proposer.costOf(first))}x`
      : '',
    missing_context: missingContextOf(work.distributed),
  };
}

/** What the index advisor came to, in the contract of `sql-dis-index-advisor`. */
export function builtInIndexAdvice(work: Case, input: Proposal): IndexAdvice {
  const indexes = work.proposer.advisedFor(input);
  const each = (describe: (index: PlannedIndex) => string) =>
    indexes.map((index) => `${index.definition.name}: ${describe(index)}`).join('; ');
  return {
    create_index_ddl: indexes.map((index) => ddlOfIndex(work, index)),
    index_scope_declaration: work.distributed.sharded
      ? each(({ definition }) => definition.scope ?? 'local')
      : '',
    hit_path: each(({ hitPath }) => hitPath),
    redundancy_check: each((index) => work.proposer.madeRedundantBy(index).join(', ') || '-'),
    missing_context: missingContextOf(work.distributed),
  };
}
