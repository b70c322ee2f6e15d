import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { storesNull } from '../../facts/nulls.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { keysOf } from '../../facts/unique.js';
import { bodyOf, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, isNameTaken } from '../text.js';
import { equalitiesOf, isRolledUpApart } from './equalities.js';

const isWholeTable = ({ node, table }: Source) =>
  table && node.kind === 'table' && node.partitions.length === 0;

function* selfJoins(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    for (const [position, member] of graph.members.entries()) {
      const copy = member.sources[0]!;
      if (member.sources.length > 1 || !isWholeTable(copy)) continue;
      const equalities = equalitiesOf(facts, copy, member.on ?? graph.terms);
      for (const { sources, on } of graph.members.slice(0, position)) {
        const kept = sources[0]!;
        if (on || kept.table !== copy.table || !isWholeTable(kept) || isNameTaken(facts, kept, graph.block))
          continue;
        const links = equalities.filter(({ own, other }) => other === kept.columns[own.position]);
        const alwaysMatches = links.length === member.on?.length && !links.some(({ own }) => storesNull(own));
        const merges = copy.columns.some((own) => isRolledUpApart(facts, own, kept.columns[own.position]!));
        if (links.length > 0 && (!member.on || alwaysMatches) && !merges)
          yield { node: copy.node, graph, member, kept, copy, links };
      }
    }
  }
}

/** Two rows of one table that agree on a unique key are the same row. Any other column may match several. */
export const removeSelfJoin = defineRule({
  id: 'remove-self-join',
  summary: { en: 'Read a row once instead of joining it to itself', zh: '只读取一次该行，而不是与自身连接' },
  trigger: 'has_join',
  example: {
    before: 'SELECT a.id, b.total FROM orders a JOIN orders b ON b.id = a.id',
    after: 'SELECT a.id, a.total FROM orders a',
  },
  match: selfJoins,
  guards: {
    joinIsOnUniqueKey: ({ copy, links }, facts) =>
      keysOf(facts, copy).some((key) => key.every((column) => links.some(({ own }) => own === column))),
  },
  gain: 'sure',
  edits({ graph: { block, members, terms }, member, kept, copy, links }, facts) {
    const swap = {
      column: ({ source, position }: SourceColumn) =>
        source === copy ? columnSql(facts, kept.columns[position]!) : undefined,
    };
    const rest = {
      members: members.filter((each) => each !== member),
      terms: terms.filter((term) => !links.some((link) => link.term === term)),
    };
    const { from, where } = bodyOf(facts, block, rest, swap);
    const present = links.flatMap(({ other }) =>
      storesNull(other) ? `${columnSql(facts, other)} IS NOT NULL` : [],
    );
    return restated(facts, block, { from, where: [...where, ...present] }, swap);
  },
});
