import type { Attempt, Brief } from '../agents/contracts.js';
import { shardRoutingOf } from '../facts/routing/analysis.js';
import type { Case } from './case.js';
import { verdictOfEntry, type Entry, type Proposal } from './entry.js';
import { relationsOf, usedColumns } from './evidence/evidence.js';
import { ddlOf, speedupOf } from './reporting/candidates.js';

export function attemptOf(work: Case, entry: Entry): Attempt {
  const { board, settings } = work;
  const verdict = verdictOfEntry(entry, settings.threshold_percent);
  const isWaiting = entry.round === board.round && entry.status === 'pending' && verdict === 'unmeasured';
  const wasStopped = entry.ms === null && entry.stoppedAtMs > 0;
  return {
    sql: entry.sql,
    create_index_ddl: ddlOf(work, entry),
    verdict: isWaiting ? undefined : verdict,
    reason:
      entry.reason?.en ?? (wasStopped ? `Stopped after ${Math.round(entry.stoppedAtMs)} ms.` : undefined),
    witness: entry.counterexample?.witness.join(';\n'),
    speedup: speedupOf(work, entry) ?? undefined,
    plan: entry.plan,
  };
}

/** What a sub-agent may be told in a round that starts from `input`. */
export function briefOf(work: Case, input: Proposal): Brief {
  const { board, facts, library, baseline } = work;
  const current = work.proposer.factsOf(input.sql);
  const isOriginal = input.sql === board.original.sql;
  return {
    language: work.language,
    round: board.round,
    sql: input.sql,
    mode: facts.mode,
    target: facts.context.target,
    relations: relationsOf(facts).map((relation) => ({ relation, used: usedColumns(facts, relation) })),
    plan: isOriginal ? baseline?.plan : board.best?.plan,
    baseline,
    distributed: work.distributed,
    routes: shardRoutingOf(current),
    matched: work.matched,
    ruleIds: [...library.builtIn, ...library.own].map(({ id }) => id),
    attempts: board.entries
      .filter(({ status }) => status !== 'conditional')
      .map((entry) => attemptOf(work, entry)),
  };
}
