import type { Facts } from '../../facts/facts.js';
import type { Source } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import { quoteName } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts, contains } from '../../sql/walk.js';
import { changeOn, changeTerms, insertAt } from '../edit.js';
import { defineRule } from '../rule.js';
import { ROW_ORDER_GUARDS } from '../steering/row-order.js';
import { whereSql } from '../subqueries/correlation.js';
import { sourceSql } from '../text.js';
import { comesFirst, ownFilters } from './implied.js';
import { pullSetsOf, type Pull } from './pulls.js';

/** It cuts nothing, but no planner merges a query that has one into its reader. Spider garbles any larger number. */
const NO_LIMIT = ' LIMIT 9223372036854775807';

/** A derived table is not wrapped in another: it gets the LIMIT itself. */
const isWrapped = ({ source }: Pull) => source.node.kind !== 'derived';

const movedBy = (facts: Facts, { source }: Pull) =>
  ownFilters(facts, source).filter((term) => comesFirst(facts, source, term));

/** The reads of a table that are left once its filters have moved. The list of an EXISTS is never read. */
function readsOf(facts: Facts, pull: Pull) {
  const moved = movedBy(facts, pull);
  const unread = facts.parentOf(pull.source.block)?.kind === 'exists';
  return facts
    .usesOf(pull.source)
    .filter(({ node }) => !(unread && node.kind === 'star') && !moved.some((term) => contains(term, node)));
}

function wrapping(facts: Facts, pull: Pull, implied: readonly string[]): TextEdit[] {
  const { source } = pull;
  const filters = [...ownFilters(facts, source).map((term) => facts.text(term)), ...implied];
  const read = new Set(readsOf(facts, pull).map(({ column }) => column));
  const items = source.columns.filter((column) => read.has(column)).map(({ name }) => quoteName(name));
  return [
    insertAt(source.node.start, `(SELECT ${items.join(', ') || '1'} FROM `),
    insertAt(source.node.end, `${whereSql(facts, filters)}${NO_LIMIT}) ${sourceSql(facts, source)}`),
  ];
}

function pulling(facts: Facts, pulls: readonly Pull[]): TextEdit[] {
  const wrapped = pulls.filter(isWrapped);
  const implied = pulls.flatMap((pull) => pull.implied);
  const impliedOn = (wanted: (source: Source) => boolean) => [
    ...new Set(implied.flatMap(({ column, sql }) => (wanted(column.source) ? sql : []))),
  ];
  const remove = wrapped.flatMap((pull) => movedBy(facts, pull));
  const loses = (condition?: Expression) => conjuncts(condition).some((term) => remove.includes(term));
  // Where several insert at one place, the innermost text comes first.
  return [
    ...wrapped.flatMap((pull) =>
      wrapping(
        facts,
        pull,
        impliedOn((source) => source === pull.source),
      ),
    ),
    ...facts.all('join').flatMap((join) => (loses(join.on) ? changeOn(facts, join, { remove }) : [])),
    ...facts.blocks.flatMap((block) => {
      const add = impliedOn(
        (source) => source.block === block && !wrapped.some((pull) => pull.source === source),
      );
      return add.length > 0 || loses(block.where) ? changeTerms(facts, block, { remove, add }) : [];
    }),
    ...pulls.flatMap(({ source: { node } }) =>
      node.kind === 'derived' ? insertAt(node.query.end, NO_LIMIT) : [],
    ),
  ];
}

/**
 * A table can stand for the rows of it that can count, with the columns that are read. Those are fetched by one
 * statement to each shard and joined on the coordinator, instead of by one statement for each outer row.
 */
export const pullTablesOnce = defineRule({
  id: 'pull-tables-once',
  summary: {
    en: 'Fetch each table’s filtered rows from the shards once, instead of once for each outer row',
    zh: '从分片一次性取回各表过滤后的行，而不是为每个外层行各取一次',
  },
  trigger: 'is_sharded && (has_join || has_subquery)',
  last: true,
  correctsPlans: true,
  example: {
    engine: 'spider',
    before:
      'SELECT o.status, p.amount FROM orders o LEFT JOIN payments p ON p.order_id = o.id WHERE o.id < 9000',
    after:
      'SELECT o.status, p.amount FROM (SELECT id, status FROM orders o WHERE o.id < 9000 LIMIT 9223372036854775807) o LEFT JOIN (SELECT order_id, amount FROM payments p WHERE p.order_id < 9000 LIMIT 9223372036854775807) p ON p.order_id = o.id',
  },
  match: (facts: Facts) => pullSetsOf(facts).map((pulls) => ({ node: pulls[0]!.source.node, pulls })),
  guards: {
    ...ROW_ORDER_GUARDS,
    // MATCH, DEFAULT and a database's name need the stored table, and `*` would show an invisible column.
    columnsAreReadAsValues: ({ pulls }, facts) =>
      pulls.filter(isWrapped).every((pull) => {
        const reads = readsOf(facts, pull);
        const isStarred = reads.some(({ node }) => node.kind === 'star');
        return reads.every(({ node, column }) => {
          const parent = facts.parentOf(node);
          const needsTable = parent?.kind === 'call' && /^(MATCH|DEFAULT)$/.test(parent.name);
          return (
            !needsTable &&
            !(node.kind === 'column' && node.schema) &&
            !(isStarred && column.stored?.invisible)
          );
        });
      }),
  },
  gain: 'possible',
  edits: ({ pulls }, facts) => pulling(facts, pulls),
});
