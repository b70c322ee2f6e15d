import { fenced } from '../support/fenced.js';
import { reviewSchema, type Brief, type Review, type UnderReview } from './contracts.js';
import { titled } from './prompt/compose.js';
import { outcomeOf } from './prompt/measured.js';
import { serverSection, shardsSection } from './prompt/server.js';
import { tablesSection } from './prompt/tables.js';
import { statementSection, type SubAgent, type Task } from './sub-agent.js';

export const REVIEW: SubAgent = {
  name: 'sql-dis-review',
  description: 'Looks for data on which a rewritten SQL statement gives other results than the original.',
  instructions: `Look for what testing can miss: data, allowed by the schema, on which the candidate returns or writes something other than the original. Check NULLs, duplicates, empty groups, boundary values, LIMIT, collations, casts, rounding and locks.
If you find such data, give the rows in your reasons and answer functional_risk. Otherwise repeat the measured verdict. You cannot raise it.
A general doubt, an order that the original leaves open, and the upkeep of an index are no grounds to lower it. Indexes do not change results.`,
  reply: `{"reasons": ["at most three"], "verdict": "approved | below_threshold | no_gain | unmeasured | functional_risk"}`,
  budget: 2300,
};

export function reviewTask(brief: Brief, candidate: UnderReview): Task<Review> {
  const { original, sql, create_index_ddl } = candidate;
  return {
    agent: REVIEW,
    sections: [
      serverSection(brief),
      statementSection(original, 'Original'),
      sql === original ? [titled('Candidate', ['The same statement.'])] : statementSection(sql, 'Candidate'),
      [titled('New indexes', create_index_ddl.length > 0 ? [fenced(create_index_ddl.join(';\n'))] : [])],
      tablesSection({ ...brief, sql: `${original}\n${sql}` }, { statistics: false }),
      shardsSection({ ...brief, routes: undefined }),
      [titled('Measured verdict', [outcomeOf(candidate)])],
    ],
    replyTokens: 450,
    schema: reviewSchema,
  };
}
