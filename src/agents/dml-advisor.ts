import { refusedSyntax } from '../engines/accepts.js';
import { estimateTokens } from '../models/tokens.js';
import { parseStatement } from '../sql/parse.js';
import { SqlError } from '../sql/sql-error.js';
import { dmlAdviceSchema, type Brief, type DmlAdvice } from './contracts.js';
import { inventedRuleIds } from './invented-rules.js';
import { attemptsSection, planSection } from './prompt/measured.js';
import { rewriteNotes, serverSection, shardsSection } from './prompt/server.js';
import { tablesSection } from './prompt/tables.js';
import { rulesText, rulesThatFit } from './rule-match.js';
import { statementSection, type SubAgent, type Task } from './sub-agent.js';

export const DML_ADVISOR: SubAgent = {
  name: 'sql-dis-dml-advisor',
  description: 'Proposes one faster statement with exactly the same results.',
  instructions: `Rewrite a slow SQL statement into one that does far less work with the existing indexes. Your rewrite will be run against the original on adversarial tiny tables and on real data, then timed.

Find the step that reads, repeats or moves the most rows, and remove that work. What tends to pay:
- Start from the most selective filter, and repeat it inside derived tables and subqueries.
- Apply LIMIT or aggregation before joins and wide rows, and inside each UNION branch.
- Make an indexed column bare; split an OR across columns or tables into branches that each use an index.
- A subquery that scans once per row: one grouped derived table or a window. A whole-table derived table for a few outer rows: index probes.
- Drop joins that a unique key makes needless; merge repeated scans; fix a bad join order with a hint.
Swapping IN, EXISTS and JOIN, or reordering text, seldom changes the plan.

The result must be the same on any data that the schema allows. Only declared keys and NOT NULL count, never statistics. Check NULLs (NOT IN, <>, aggregates), duplicates from joins and UNION, empty groups (COUNT is 0, a join drops the row), ties under LIMIT, collations, implicit casts, ENUM order and decimal scale.
Keep the kind of statement, the output columns' names and order, ORDER BY, LIMIT, locking clauses, comments and placeholders. A write must change the same rows to the same values, and its subqueries can read its target only through a materialized derived table (error 1093).
Give one statement and no DDL. If nothing is both safe and faster, return the statement unchanged.`,
  reply: `{"optimization_strategy": "the scans, shuffles or repeated work removed, and how; name a RULE_ID only if it is in the message and you used it", "risk_assessment": "why the results are the same, and any risk left", "dml_candidate_sql": "the whole statement", "estimated_improvement": "rows or shard calls before and after", "missing_context": ["tables named in missing_info"]}`,
  budget: 4800,
};

export function rewriteTask(brief: Brief): Task<DmlAdvice> {
  // A rewrite comes before its pairings with indexes, which would only repeat it.
  const rewrites = brief.attempts.filter(
    ({ sql }, at, all) => sql !== brief.sql && all.findIndex((each) => each.sql === sql) === at,
  );
  const rules = rulesThatFit(brief.sql, brief.matched);
  return {
    agent: DML_ADVISOR,
    sections: [
      serverSection(brief, rewriteNotes(brief.target)),
      statementSection(brief.sql),
      tablesSection(brief),
      shardsSection(brief),
      planSection(brief),
      attemptsSection(rewrites, brief.sql),
      ['', ...rules.map((_, at) => rulesText('Matched rules', rules.slice(0, at + 1)))],
    ],
    replyTokens: Math.max(1200, 600 + Math.ceil(1.5 * estimateTokens(brief.sql))),
    schema: dmlAdviceSchema,
    problems: (advice) => [
      ...sqlProblems(advice.dml_candidate_sql, brief),
      ...inventedRuleIds(advice, brief).map((id) => `${id} is not a RULE_ID of the library.`),
    ],
    proposal: ({ dml_candidate_sql }) => ({ sql: dml_candidate_sql }),
  };
}

/** Only what a second try can mend at once. The precheck judges the rest. */
function sqlProblems(candidate: string, { sql, mode, target }: Brief): string[] {
  try {
    parseStatement(candidate, mode);
  } catch (error) {
    if (error instanceof SqlError) return [error.message];
    throw error;
  }
  return refusedSyntax(target, candidate, sql).map(
    (syntax) => `${target.engine.title} does not accept ${syntax}.`,
  );
}
