import type { Facts } from '../../facts/facts.js';
import { originsOf } from '../../facts/routing/links.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { shardKeysOf } from '../../facts/routing/table-route.js';
import { outerJoinOf } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import { isBlock } from '../../sql/walk.js';
import { changeOn, changeTerms } from '../edit.js';
import { defineRule } from '../rule.js';
import { carriedTo, leadsIndex } from './implied.js';

const isShardKey = (column: SourceColumn) =>
  originsOf(column).some((origin) => shardKeysOf(origin.source).includes(origin));

/** Whether there is a clause in which a term would filter the source before it is joined. */
const takesFilter = (facts: Facts, source: Source): boolean =>
  isBlock(source.block) && (!source.nullExtended || !!outerJoinOf(facts, source)?.on);

function addFilters(facts: Facts, source: Source, add: readonly string[]): TextEdit[] {
  const outer = outerJoinOf(facts, source);
  if (outer) return changeOn(facts, outer, { add });
  return isBlock(source.block) ? changeTerms(facts, source.block, { add }) : [];
}

/**
 * A row whose key fails the filter can match no row that passes it. The copy goes where it removes only such rows:
 * into the ON of an outer join, and never from its optional side to the other.
 */
export const carryKeyFilter = defineRule({
  id: 'carry-key-filter',
  summary: {
    en: 'Repeat a filter on the column that it is joined to, so that fewer shards and rows are read',
    zh: '把过滤条件复制到与之连接的列上，以减少读取的分片和行',
  },
  trigger: 'is_sharded && (has_join || has_subquery)',
  example: {
    engine: 'spider',
    before:
      'SELECT c.id, o.total FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE c.id IN (7, 8)',
    after:
      'SELECT c.id, o.total FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.customer_id IN (7, 8) WHERE c.id IN (7, 8)',
  },
  match: (facts) =>
    facts.sources
      .filter((source) => takesFilter(facts, source))
      .flatMap(({ columns }) => columns)
      .filter((column) => isShardKey(column) || column.source.body || leadsIndex(column))
      .flatMap((column) => {
        const carried = carriedTo(facts, column);
        return carried[0] ? { node: carried[0].from, column, carried } : [];
      }),
  guards: {},
  gain({ column, carried }, facts) {
    const coordinator = coordinatorOf(facts);
    const routes = isShardKey(column) && carried.some(({ listed }) => listed);
    if (coordinator === 'router' && routes) return 'sure';
    // One value is carried across a join by any planner.
    const isKnown = carried.every(({ from }) => from.kind === 'comparison' && from.operator === '=');
    return coordinator !== 'router' && isKnown && !column.source.body ? undefined : 'possible';
  },
  edits: ({ column, carried }, facts) =>
    addFilters(
      facts,
      column.source,
      carried.map(({ sql }) => sql),
    ),
});
