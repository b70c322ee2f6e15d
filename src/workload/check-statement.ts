import { uniqBy } from 'es-toolkit';
import { estimateCost } from '../facts/cost/estimate.js';
import { analyse, type Context, type Facts } from '../facts/facts.js';
import { adviseIndexes } from '../indexes/advise.js';
import { asIndex } from '../indexes/definition.js';
import { adviceFor } from '../rules/advice.js';
import { findingsOf, type Finding } from '../rules/findings.js';
import { shardAdviceFor } from '../rules/shards/advice.js';
import { fileOffset } from '../sql/file.js';
import type { ScriptStatement } from '../sql/script.js';
import { isSilenced } from '../sql/silenced.js';
import type { Span } from '../sql/tree.js';

/** A statement of a file against the schema, in the state that the file has set up. */
export function factsOf({ text, mode, database, timeZone }: ScriptStatement, context: Context): Facts {
  return analyse(text, { ...context, catalog: context.catalog.using(database), mode, timeZone });
}

/** With DDL alone the cost is a guess, so only a scan that an index would turn into a lookup counts. */
const LEAST_INDEX_GAIN = 20;

/** What can be said against a statement from its schema alone. */
export function checkStatement(facts: Facts): Finding[] {
  const scattered = shardAdviceFor(facts).filter(({ id }) => id === 'add-key-filter');
  const advice = [...adviceFor(facts), ...scattered].map(({ id, node, text }) => ({
    rule: id,
    summary: text,
    span: node,
  }));
  // Of two rules that mend one condition, the first is the better. Two for a whole query mend different things.
  const queries = [facts.statement.root, ...facts.all('select')].map(({ start }) => start);
  const rewrites = uniqBy(findingsOf(facts), ({ rule, span: { start, end } }) =>
    queries.includes(start) ? `${start} ${end} ${rule}` : `${start} ${end}`,
  );
  const found = [...rewrites, ...advice].sort((a, b) => a.span.start - b.span.start);
  // Changing the statement may make an index needless, so that comes first.
  return found.length > 0 || facts.problems.length > 0 ? found : missingIndexes(facts);
}

function missingIndexes(facts: Facts): Finding[] {
  const advised = adviseIndexes(facts).filter(({ alternative }) => !alternative);
  const supposed = advised.map(({ table, index }) => ({ table, index: asIndex(index) }));
  if (estimateCost(facts, supposed) * LEAST_INDEX_GAIN > estimateCost(facts)) return [];
  return advised.map(({ table, index }) => {
    const ddl = facts.context.target.engine.createIndex(index);
    const { start, end } =
      facts.sources.find((source) => source.table === table)?.node ?? facts.statement.root;
    const summary = {
      en: `No index of ${table.name} serves this. Try: ${ddl}`,
      zh: `${table.name} 缺少合适的索引。可尝试：${ddl}`,
    };
    return { rule: 'missing-index', summary, span: { start, end } };
  });
}

/** The findings that no comment silences, with their spans in the file's text. */
export function placedIn<Found extends { rule: string; span: Span }>(
  text: string,
  statement: ScriptStatement,
  findings: readonly Found[],
): Found[] {
  return findings
    .filter(({ rule }) => !isSilenced(text, statement, rule))
    .map((finding) => {
      const { start, end } = finding.span;
      return {
        ...finding,
        span: { start: fileOffset(statement, start), end: fileOffset(statement, end - 1) + 1 },
      };
    });
}
