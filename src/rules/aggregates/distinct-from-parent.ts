import { columnNamed, sameName } from '../../catalog/catalog.js';
import { ignoresRepeatedRows } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import { laterUsesOf, selectGraphs, sourcesIn } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { isAggregate } from '../../facts/functions.js';
import { aggregatesOf, isGrouped } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, equalMeansIdentical } from '../../facts/types.js';
import { quoteName } from '../../sql/quote.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, restated, wouldHideNames } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, nameMaker } from '../text.js';

/** The table and column that a column's foreign key points to, when a bare name finds that table. */
function parentOf(facts: Facts, { source: { table }, name }: SourceColumn) {
  const { catalog } = facts.context;
  const key = table?.foreignKeys.find(({ columns }) => columns.length === 1 && sameName(columns[0]!, name));
  const parent = key && catalog.using(table!.schema).find(key.parent);
  if (parent?.kind !== 'table' || parent === table || catalog.find({ name: parent.name }) !== parent)
    return undefined;
  const target = columnNamed(parent, key!.parentColumns[0]!);
  const isHidden = facts.all('commonTable').some((common) => sameName(common.name.text, parent.name));
  return target && !isHidden ? { parent, target } : undefined;
}

function* distinctForeignKeys(facts: Facts) {
  for (const graph of facts.context.target.engine.sharded ? [] : selectGraphs(facts)) {
    const { block } = graph;
    const isTested = /^(inQuery|exists|quantified)$/.test(facts.parentOf(block)?.kind ?? '');
    if (isTested || !(block.distinct || isGrouped(block)) || !ignoresRepeatedRows(facts, block)) continue;
    const uses = sourcesIn(graph.members).flatMap((source) => laterUsesOf(facts, source));
    const column = uses[0]?.column;
    const found = column && uses.every((use) => use.column === column) && parentOf(facts, column);
    if (
      !found ||
      aggregatesOf(block).some(({ distinct }) => !distinct) ||
      wouldHideNames(facts, block, found.parent.columns)
    )
      continue;
    const { type } = found.target;
    if (equalMeansIdentical(type) && JSON.stringify(type) === JSON.stringify(columnType(column)))
      yield { node: uses[0]!.node, graph, column, uses, ...found };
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
