import type { Facts } from '../../facts/facts.js';
import { rejectsNull } from '../../facts/nulls.js';
import { filtersOf } from '../../facts/shape.js';
import { optionalSide } from '../../facts/visible.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Block, Join } from '../../sql/tree.js';
import { conjuncts, contains, findAll, joinsOf } from '../../sql/walk.js';
import { keepStars, qualifyColumns, replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';

/** The outer joins whose row of NULLs cannot pass the block's filters. */
function filteredOuterJoins(facts: Facts, block: Block): Join[] {
  const joins = joinsOf(block.from);
  const outermost = joins.filter(
    (join) => optionalSide(join) && !joins.some((each) => contains(optionalSide(each) ?? each.keyword, join)),
  );
  const filters = [...filtersOf(facts, block)];
  return outermost.toReversed().filter((join) => {
    const sources = facts.sourcesOf(optionalSide(join));
    const rejected = filters.some((term) =>
      rejectsNull(facts, term, ({ source }) => sources.includes(source)),
    );
    if (rejected) filters.push(...conjuncts(join.on));
    return rejected;
  });
}

function* impliedJoins(facts: Facts) {
  for (const block of facts.blocks) {
    const shared = joinsOf(block.from).filter((join) => facts.sharedColumns(join).length > 0);
    const inner = filteredOuterJoins(facts, block);
    if (shared.length + inner.length > 0) yield { node: block.from!, block, shared, inner };
  }
}

function spellingUsing(facts: Facts, join: Join): TextEdit {
  const on = facts
    .sharedColumns(join)
    .map((pair) => pair.map((column) => columnSql(facts, column)).join(' = '));
  const { text } = facts.statement;
  const end = join.using ? text.indexOf(')', join.using.at(-1)!.end) + 1 : join.right.end;
  return { start: join.right.end, end, text: ` ON ${on.join(' AND ')}` };
}

/** USING is an equality of each column. An outer join whose NULLs a filter rejects is an inner join. */
export const spellOutJoins = defineRule({
  id: 'spell-out-joins',
  summary: {
    en: 'Write USING as ON, and a filtered outer join as an inner join, so that other rules can move the tables',
    zh: '把 USING 写成 ON，把被过滤的外连接写成内连接，以便其他规则移动这些表',
  },
  trigger: 'has_join',
  example: {
    before: 'SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE o.total > 5',
    after: 'SELECT c.id FROM customers c JOIN orders o ON o.customer_id = c.id WHERE o.total > 5',
  },
  match: impliedJoins,
  guards: {},
  gain: 'enabling',
  edits({ block, shared, inner }, facts) {
    const paired = shared.flatMap((join) => facts.sharedColumns(join).flat());
    const bare = findAll(block, 'column').filter((column) => paired.includes(facts.columnOf(column)!));
    const renamed = new Set([...inner, ...shared.filter(({ style }) => style === 'natural')]);
    return [
      ...(shared.length > 0 ? keepStars(facts, block) : []),
      ...bare.flatMap((column) => qualifyColumns(facts, column)),
      ...[...renamed].map((join) =>
        replaceSpan(
          join.keyword,
          inner.includes(join) || join.type === 'inner' ? 'JOIN' : `${join.type.toUpperCase()} JOIN`,
        ),
      ),
      ...shared.map((join) => spellingUsing(facts, join)),
    ];
  },
});
