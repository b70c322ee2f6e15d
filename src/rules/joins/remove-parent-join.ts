import type { Facts } from '../../facts/facts.js';
import { joinGraphs, laterUsesOf } from '../../facts/join-graph.js';
import { storesNull } from '../../facts/nulls.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, equalMeansIdentical } from '../../facts/types.js';
import { contains } from '../../sql/walk.js';
import { bodyOf, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, isNameTaken } from '../text.js';
import { foreignKeyTo, isRolledUpApart } from './equalities.js';
import { canLoseTables } from './remove-unused-join.js';

function* joinedParents(facts: Facts) {
  for (const graph of joinGraphs(facts)) {
    const { block, members, terms } = graph;
    for (const member of members.filter(({ on }) => !on)) {
      const parent = member.sources[0]!;
      const links = foreignKeyTo(facts, parent, terms);
      const child = links?.[0]!.other.source;
      if (child?.block !== block || child.nullExtended || !canLoseTables(facts, block, [parent])) continue;
      if (block.kind !== 'select' && laterUsesOf(facts, parent).length > 0) continue;
      const unreadStar = facts.parentOf(block)?.kind === 'exists';
      const uses = facts
        .usesOf(parent)
        .filter(({ node }) => !links!.some(({ term }) => contains(term, node)))
        .filter(({ node }) => !(unreadStar && node.kind === 'star'));
      const isKey = uses.every(({ column }) => links!.some(({ own }) => own === column));
      // The child takes the parent's place, so that what reads the parent's key finds it there.
      const moved = members.find(({ sources }) => sources[0] === child)!;
      const first = members.find((each) => each === member || each === moved);
      const rest = members.flatMap((each) =>
        each === first ? moved : each === member || each === moved ? [] : each,
      );
      const merges = links!.some(({ own, other }) => isRolledUpApart(facts, own, other));
      if (isKey && !merges && !(uses.length > 0 && isNameTaken(facts, child, block)))
        yield { node: parent.node, block, members: rest, terms, links: links!, uses };
    }
  }
}

/** An enforced foreign key gives every child whose key is not NULL exactly one parent, with the same key. */
export const removeParentJoin = defineRule({
  id: 'remove-parent-join',
  summary: {
    en: 'Drop a join that only confirms a foreign key',
    zh: '去掉仅用于确认外键的连接',
  },
  trigger: 'has_inner_join',
  example: {
    schema:
      'CREATE TABLE teams (id INT PRIMARY KEY); CREATE TABLE players (id INT PRIMARY KEY, team_id INT, FOREIGN KEY (team_id) REFERENCES teams (id))',
    before: 'SELECT p.id FROM players p JOIN teams t ON t.id = p.team_id',
    after: 'SELECT p.id FROM players p WHERE p.team_id IS NOT NULL',
  },
  match: joinedParents,
  guards: {
    keysAreSpelledAlike: ({ links, uses }) =>
      uses.every(({ column }) => {
        const type = columnType(column);
        const { other } = links.find(({ own }) => own === column)!;
        return equalMeansIdentical(type) && JSON.stringify(type) === JSON.stringify(columnType(other));
      }),
  },
  gain: 'sure',
  edits({ block, members, terms, links }, facts) {
    const swap = {
      column(column: SourceColumn) {
        const link = links.find(({ own }) => own === column);
        return link && columnSql(facts, link.other);
      },
    };
    const kept = terms.filter((term) => !links.some((link) => link.term === term));
    const { from, where } = bodyOf(facts, block, { members, terms: kept }, swap);
    const present = links.flatMap(({ other }) =>
      storesNull(other) ? `${columnSql(facts, other)} IS NOT NULL` : [],
    );
    return restated(facts, block, { from, where: [...where, ...present] }, swap);
  },
});
