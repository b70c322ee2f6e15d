import { sameName } from '../../catalog/catalog.js';
import { ignoresRepeatedRows } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import { laterUsesOf, selectGraphs, sourcesIn } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { isAggregate } from '../../facts/functions.js';
import { columnType, equalMeansIdentical } from '../../facts/types.js';
import { quoteName } from '../../sql/quote.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, nameMaker } from '../text.js';

function* distinctForeignKeys(facts: Facts) {
  for (const graph of facts.context.target.engine.sharded ? [] : selectGraphs(facts)) {
    const { block } = graph;
    const uses = sourcesIn(graph.members).flatMap((source) => laterUsesOf(facts, source));
    const column = uses[0]?.column;
    const isOwn =
      !facts.parentOf(block) || ['derived', 'commonTable', 'subquery'].includes(facts.parentOf(block)!.kind);
    if (
      !column?.source.table ||
      !isOwn ||
      uses.some((use) => use.column !== column) ||
      !ignoresRepeatedRows(facts, block)
    )
      continue;
    const { table } = column.source;
    const key = table.foreignKeys.find(
      ({ columns }) => columns.length === 1 && sameName(columns[0]!, column.name),
    );
    const parent = key && facts.context.catalog.using(table.schema).find(key.parent);
    const target =
      parent?.kind === 'table' && parent.columns.find(({ name }) => sameName(name, key!.parentColumns[0]!));
    const isAlike =
      target &&
      equalMeansIdentical(target.type) &&
      JSON.stringify(target.type) === JSON.stringify(columnType(column));
    const isNamed =
      parent &&
      !facts.all('commonTable').some(({ name }) => sameName(name.text, parent.name)) &&
      facts.context.catalog.find({ name: parent.name }) === parent;
    const onlyExtremes = uses.every(({ node }) =>
      /^(MIN|MAX)$/.test((facts.parentOf(node) as { name?: string }).name ?? ''),
    );
    if (isAlike && isNamed && parent !== table && !onlyExtremes)
      yield { node: uses[0]!.node, graph, column, uses, parent, target };
  }
}

/** Every value of an enforced foreign key is a key of its parent, other than NULL, which DISTINCT returns too. */
export const distinctFromParent = defineRule({
  id: 'distinct-from-parent',
  summary: {
    en: "Look for one row of each parent, instead of reading every row for a foreign key's distinct values",
    zh: '为每个父行查找一条记录，而不是读取所有行来获得外键的不同取值',
  },
  trigger: 'has_distinct || has_group_by',
  undoneBy: ['first-row-to-exists'],
  example: {
    schema:
      'CREATE TABLE teams (id INT PRIMARY KEY); CREATE TABLE players (id INT PRIMARY KEY, team_id INT, FOREIGN KEY (team_id) REFERENCES teams (id))',
    before: 'SELECT COUNT(DISTINCT p.team_id) AS n FROM players p WHERE p.id > 1',
    after:
      'SELECT COUNT(DISTINCT parent.id) AS n FROM teams parent WHERE (SELECT 1 FROM players p WHERE p.team_id = parent.id AND p.id > 1 LIMIT 1) IS NOT NULL',
  },
  match: distinctForeignKeys,
  guards: {
    nullKeyCannotShow: ({ column, uses }, facts) =>
      !mayPassAsNull(facts, column) || uses.every(({ node }) => isAggregate(facts.parentOf(node)!)),
    queryIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  // With no filter, the server skips through the key's index by itself.
  gain: ({ graph }) => (graph.terms.length > 0 ? 'possible' : undefined),
  edits({ graph, column, parent, target }, facts) {
    const alias = nameMaker(facts)('parent');
    const key = `${alias}.${quoteName(target.name)}`;
    const { from, where } = bodyOf(facts, graph.block, graph);
    const probe = `(SELECT 1 ${bodySql(facts, { from, where: [`${columnSql(facts, column)} = ${key}`, ...where] })} LIMIT 1) IS NOT NULL`;
    const body = { from: `${quoteName(parent.name)} ${alias}`, where: [probe] };
    return restated(facts, graph.block, body, { column: (each) => (each === column ? key : undefined) });
  },
});
