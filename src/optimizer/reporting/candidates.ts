import { rounded } from '../../gate/timing.js';
import type { Localized } from '../../support/language.js';
import type { Candidate, Certainty } from '../candidate.js';
import type { Case } from '../case.js';
import { isOut, verdictOfEntry, type Entry } from '../entry.js';
import { formatMs } from '../wording.js';
import { ddlOfIndex } from './indexes.js';

export function ddlOf(work: Case, { ddl, indexes }: Entry): string[] {
  return ddl ?? indexes.map((index) => ddlOfIndex(work, index));
}

/** From the timing of a finalist, and otherwise from its one run in the race. */
export function speedupOf({ lab }: Case, entry: Entry): number | null {
  if (isOut(entry)) return null;
  const originalMs = lab?.baselineMsFor(entry);
  return (
    entry.confirmation?.timing?.speedup ?? (entry.ms && originalMs ? rounded(originalMs / entry.ms) : null)
  );
}

export function certaintyOf({ language, board }: Case, entry: Entry): Certainty {
  const { trials, byRule, assumptions, confirmation, onTwin } = entry;
  const outcome = onTwin ? undefined : confirmation?.outcome;
  const real_data = outcome === 'same' || outcome === 'undecided' ? outcome : 'not_run';
  const isTested = trials > 0 || real_data === 'same';
  const level = assumptions.length > 0 ? 'conditional' : isTested ? 'tested' : byRule ? 'rule' : 'untested';
  const parts: (Localized | false)[] = [
    entry.sql === board.original.sql
      ? { en: 'The statement is unchanged.', zh: '语句未改动。' }
      : byRule && {
          en: "Its rules' conditions were checked against the schema.",
          zh: '已对照表结构检查其规则的前提。',
        },
    assumptions.length > 0 && {
      en: 'It holds only while the data keeps its assumption.',
      zh: '仅当数据满足其假设时成立。',
    },
    trials > 0 && {
      en: `No difference showed on ${trials} generated databases.`,
      zh: `在 ${trials} 个生成的数据库上未发现差异。`,
    },
    real_data === 'same' && {
      en: 'The results on the real data are the same.',
      zh: '在真实数据上结果相同。',
    },
    real_data === 'undecided' && (confirmation?.reason ?? false),
    level === 'untested' && { en: 'Nothing has tested it.', zh: '尚未经过任何测试。' },
  ];
  return { level, trials, real_data, text: parts.flatMap((part) => (part ? part[language] : [])).join(' ') };
}

const REASONS = {
  conditional: {
    en: 'It becomes the answer only once you accept its assumption.',
    zh: '只有在你接受其假设后才会被采用。',
  },
  untested: {
    en: 'It cannot be tested without a database, so it is only shown.',
    zh: '没有数据库便无法测试，因此仅作展示。',
  },
  dependsOnData: { en: 'Whether it wins depends on the data.', zh: '是否更快取决于数据。' },
  needsSandbox: {
    en: 'Indexes are measured only on a sandbox or a twin.',
    zh: '只有在沙箱或孪生库上才能测量索引。',
  },
  noise: { en: 'Its gain is within the noise.', zh: '其提升在误差范围内。' },
  behind: {
    en: 'It is not enough faster to be worth the change, or another is better.',
    zh: '提升不足以抵偿改动，或已有更好的方案。',
  },
  noTime: {
    en: 'The search ended before it had a full run.',
    zh: '搜索结束时，它尚未完整运行。',
  },
} satisfies Record<string, Localized>;

/** Where a candidate stands that the gate has not turned down. */
function standingOf(work: Case, entry: Entry, final: boolean): [Candidate['status'], Localized?] {
  const { lab, board } = work;
  if (entry.status === 'conditional') return ['conditional', REASONS.conditional];
  if (entry.confirmation) {
    const { timing, reason } = entry.confirmation;
    return ['slower', timing ? (timing.beyond_noise ? REASONS.behind : REASONS.noise) : reason];
  }
  if (entry.ms !== null) return ['slower', REASONS.behind];
  const bestMs = (entry.indexes.length > 0 ? board.best : board.bestRewrite)?.ms ?? Infinity;
  if (entry.losses > 0 || entry.stoppedAtMs >= bestMs) {
    const limit = formatMs(entry.stoppedAtMs);
    return ['slower', { en: `It was stopped after ${limit}.`, zh: `运行 ${limit} 后被中止。` }];
  }
  if (entry.indexes.length > 0 && !lab?.measuresIndexes) return ['unmeasured', REASONS.needsSandbox];
  if (lab?.measuresRewrites) return final ? ['not_tried', REASONS.noTime] : ['pending'];
  return ['unmeasured', entry.byRule ? REASONS.dependsOnData : REASONS.untested];
}

export function candidateOf(work: Case, entry: Entry, isChosen: boolean, final: boolean): Candidate {
  const { id, round, origin, sql, risks, assumptions, counterexample, ms, confirmation, plan } = entry;
  const [status, reason] = isChosen
    ? (['chosen', entry.reason] as const)
    : isOut(entry)
      ? [entry.status, entry.reason]
      : standingOf(work, entry, final);
  return {
    ...{ id, round, origin, sql },
    create_index_ddl: ddlOf(work, entry),
    applied_rules: [...entry.rules],
    strategy: entry.strategy || entry.indexes.map(({ hitPath }) => hitPath).join(' '),
    ...{ risks, assumptions, status },
    reason: reason?.[work.language],
    verdict: verdictOfEntry(entry, work.settings.threshold_percent),
    certainty: isOut(entry) ? undefined : certaintyOf(work, entry),
    ...{ counterexample, ms, plan },
    speedup: speedupOf(work, entry),
    timing: confirmation?.timing,
    rows_examined: confirmation?.rows_examined,
  };
}
