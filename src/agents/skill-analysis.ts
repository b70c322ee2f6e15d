import type { DistributedContext } from '../catalog/shard-evidence.js';
import { DML_SKILL, INDEX_SKILL, routingSchema, type Brief, type Routing } from './contracts.js';
import { firstOf, oneLine, titled } from './prompt/compose.js';
import { planSection } from './prompt/measured.js';
import { serverSection, shardsSection } from './prompt/server.js';
import { tablesSection } from './prompt/tables.js';
import { statementSection, type SubAgent, type Task } from './sub-agent.js';

export const SKILL_ANALYSIS: SubAgent = {
  name: 'sql-dis-skill-analysis',
  description: 'Decides whether a slow SQL statement needs a rewrite, an index, or both.',
  instructions: `Decide which advisors should look at a slow SQL statement.
- ${DML_SKILL}: its shape wastes work: a dependent or repeated subquery, a hidden index column or shard key, rows joined, sorted or moved between shards before they are cut down, or a matched rule.
- ${INDEX_SKILL}: a filter, join or ordering on a large table has no index that serves it.
Leave one out only when the evidence shows that it has nothing to gain. A weak signal selects both. A missing shard key stops neither.`,
  reply: `{"reason": "quote plan operators, and any shard_key_source, index_scope or missing_info values, exactly as given", "needs_dml_rewrite": true, "needs_index_evidence": true, "skills": ["the advisors chosen"], "missing_context": ["tables named in missing_info"]}`,
  budget: 1900,
};

/** Whether a reason quotes the evidence. Where there is none, there is nothing to quote. */
export function citesContext(
  reason: string,
  { operators, missing_info, tables }: DistributedContext,
): boolean {
  const values = [
    ...operators,
    ...missing_info,
    ...tables.flatMap((table) => [
      table.shard_key_source,
      ...table.indexes.map((index) => index.index_scope),
    ]),
  ];
  return values.length === 0 || values.some((value) => reason.toLowerCase().includes(value.toLowerCase()));
}

export function routingTask(brief: Brief): Task<Routing> {
  const ids = brief.matched.map(({ id }) => oneLine(id));
  return {
    agent: SKILL_ANALYSIS,
    sections: [
      serverSection(brief),
      statementSection(brief.sql),
      planSection(brief),
      shardsSection(brief),
      tablesSection(brief),
      [titled('Matched rules', firstOf(ids, 10))],
    ],
    replyTokens: 400,
    schema: routingSchema,
    problems: ({ reason }) =>
      citesContext(reason, brief.distributed)
        ? []
        : ['The reason quotes no plan operator, shard_key_source, index_scope or missing_info value.'],
  };
}
