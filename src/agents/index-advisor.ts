import type { Target } from '../engines/engine.js';
import { isTrivia, tokenize, valueOf } from '../sql/lexer.js';
import { indexAdviceSchema, type Brief, type IndexAdvice } from './contracts.js';
import { attemptsSection, planSection } from './prompt/measured.js';
import { serverSection, shardsSection } from './prompt/server.js';
import { tablesSection } from './prompt/tables.js';
import { statementSection, type SubAgent, type Task } from './sub-agent.js';

export const INDEX_ADVISOR: SubAgent = {
  name: 'sql-dis-index-advisor',
  description: 'Proposes the fewest new indexes that make a SQL statement faster.',
  instructions: `Propose the fewest new indexes, at most three, that make a slow SQL statement much faster. They will be built, and timed with it and with its rewrites. Propose none if none would help.
- Serve the step that reads the most rows. Order the columns: equalities, then one range or the GROUP BY / ORDER BY columns, then a few narrow ones if that makes the index covering. Index the inner side of a join or subquery.
- An index cannot serve a leading %, a filter that keeps most rows, or a column inside a function, unless a rewrite can make that a plain range.
- InnoDB appends the primary key to every index. Never repeat an existing index or a prefix of one. Avoid columns that the statement updates.
- Each is one CREATE INDEX llm_idx_<name> ON <table> (<columns>): no UNIQUE, expression, ALTER or DROP.`,
  reply: `{"hit_path": "the step that each index serves, and the rows saved", "redundancy_check": "overlap with existing indexes", "index_scope_declaration": "local or global, and why; empty with no shards", "create_index_ddl": ["CREATE INDEX llm_idx_…"], "missing_context": ["tables named in missing_info"]}`,
  budget: 2800,
};

export function indexTask(brief: Brief): Task<IndexAdvice> {
  const withIndexes = brief.attempts.filter(({ create_index_ddl }) => create_index_ddl.length > 0);
  return {
    agent: INDEX_ADVISOR,
    sections: [
      serverSection(brief, indexNotes(brief.target)),
      statementSection(brief.sql),
      tablesSection(brief),
      shardsSection(brief),
      planSection(brief),
      attemptsSection(withIndexes, brief.sql),
    ],
    replyTokens: 650,
    schema: indexAdviceSchema,
    problems: ({ create_index_ddl }) => create_index_ddl.flatMap((ddl) => ddlProblem(ddl) ?? []),
    proposal: ({ create_index_ddl }) => ({ create_index_ddl }),
  };
}

function indexNotes({ engine, features }: Target): string[] {
  const global = engine.createIndex({
    name: 'llm_idx_x',
    table: 't',
    columns: [{ name: 'c' }],
    scope: 'global',
  });
  const sharded = [
    'Shard key first: a local index saves work inside each shard, and is not the main gain while the statement still goes to every shard. Say so when that is the case.',
    'You may propose an index on a table in missing_info; it will be shown as advice and not built.',
    global ? `A global index is written: ${global}` : 'Only local indexes can be created.',
  ];
  return [
    ...(features.descendingIndexes ? [] : ['No descending indexes.']),
    ...(engine.sharded ? sharded : []),
  ];
}

/** The contract alone. The precheck reads the columns, and checks them against the catalog. */
function ddlProblem(ddl: string): string | undefined {
  const tokens = tokenize(ddl).filter((token) => !isTrivia(token));
  const keys = tokens.map(({ key }) => key);
  if (keys.includes('DROP')) return 'DROP is not allowed.';
  if (keys.slice(0, -1).includes(';')) return 'There is more than one statement.';
  const at = keys.indexOf('INDEX');
  if (!/^CREATE( GLOBAL| LOCAL)?$/.test(keys.slice(0, Math.max(at, 0)).join(' '))) {
    return 'Only a plain CREATE INDEX is allowed.';
  }
  const name = tokens[at + 1];
  return name && valueOf(name).startsWith('llm_idx_') ? undefined : 'An index name must start with llm_idx_.';
}
