import { skillsOf, type Routing } from '../agents/contracts.js';
import { missingContextOf } from '../catalog/shard-context.js';
import type { DistributedContext } from '../catalog/shard-evidence.js';
import { stepsOf } from '../engines/plan-steps.js';
import type { Localized } from '../support/language.js';
import type { Case } from './case.js';
import type { Proposal } from './entry.js';

/** Which advisors run. One is left out only on a strong signal. */
export function route(work: Case, input: Proposal): Routing {
  const { proposer, settings, distributed, matched, language } = work;
  const facts = proposer.factsOf(input.sql);
  const plan = work.baseline?.plan;
  const steps = plan ? stepsOf(plan.root) : [];
  const repeatsOrMoves = steps.some(({ kind, flags }) => kind === 'shuffle' || flags.includes('dependent'));
  const scans = steps.some(({ kind }) => kind === 'full_scan');
  const indexes = proposer.indexesFor(input);

  const rewritable = matched.length > 0 || repeatsOrMoves;
  const isSimple = facts.blocks.length === 1 && facts.sources.length === 1;
  const needs = {
    needs_dml_rewrite: !work.leftAlone && (rewritable || !isSimple || indexes.length === 0),
    needs_index_evidence: settings.indexes && (indexes.length > 0 || scans || !plan || !rewritable),
  };

  const ids = matched.map(({ id }) => id).join(', ');
  const tables = [...new Set(indexes.map(({ definition }) => definition.table))].join(', ');
  const reasons: (Localized | false)[] = [
    ...evidenceCited(distributed),
    ids !== '' && { en: `Rules that match: ${ids}.`, zh: `匹配的规则：${ids}。` },
    repeatsOrMoves && {
      en: 'The plan repeats work for each row, or moves rows between shards.',
      zh: '执行计划逐行重复工作，或在分片间搬运数据。',
    },
    tables !== '' && { en: `An index could serve ${tables}.`, zh: `索引可能有助于 ${tables}。` },
    !settings.indexes && { en: 'Indexes are switched off.', zh: '已关闭索引建议。' },
    settings.indexes &&
      !needs.needs_index_evidence && { en: 'An index has nothing to gain.', zh: '索引没有可得的收益。' },
    !rewritable &&
      tables === '' && {
        en: 'The signal is weak, so no advisor is ruled out.',
        zh: '信号较弱，因此不排除任何顾问。',
      },
  ];
  return {
    skills: skillsOf(needs),
    ...needs,
    reason: [...reasons.flatMap((reason) => (reason ? reason[language] : [])), work.leftAlone ?? []]
      .flat()
      .join(' '),
    missing_context: missingContextOf(distributed),
  };
}

function evidenceCited({ operators, tables, missing_info }: DistributedContext): Localized[] {
  const described = tables.map(({ table, shard_key_source, shard_keys, indexes }) => {
    const scopes = [...new Set(indexes.map(({ index_scope }) => index_scope))].join('/');
    const keys = shard_keys.length > 0 ? ` (${shard_keys.join(', ')})` : '';
    return `${table}: shard_key_source ${shard_key_source}${keys}${scopes && `, index_scope ${scopes}`}`;
  });
  const cited = [
    ...(operators.length > 0 ? [`operators: ${operators.join(', ')}`] : []),
    ...described,
    ...(missing_info.length > 0 ? [`missing_info: ${missing_info.join(', ')}`] : []),
  ].join('; ');
  return cited ? [{ en: `Evidence: ${cited}.`, zh: `依据：${cited}。` }] : [];
}
