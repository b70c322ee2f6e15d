import type { Facts } from '../../facts/facts.js';
import { hasSubquery, isFilter, isPlainSelect } from '../../facts/shape.js';
import { hasDate, typeOf } from '../../facts/types.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, Node } from '../../sql/tree.js';
import { findAll } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { isTime, valueOf } from '../predicates/ranges/value.js';
import { testsOf } from '../predicates/tests.js';
import { allOf, sqlOf } from '../text.js';

// Where MySQL wants a date of a subquery, it reads the value's text. Under NO_ZERO_DATE, a zero date is then NULL,
// while a column's stays a date. Reading the column's text too gives the same in every mode.

/** These read a date, and unlike date arithmetic they have an answer for a column's zero date. */
const READS_A_DATE =
  /^(DATE|TIMESTAMP|DATE_FORMAT|EXTRACT|YEAR|QUARTER|MONTH|DAY|DAYOFMONTH|HOUR|MINUTE|SECOND|TIME|UNIX_TIMESTAMP)$/;
const PASSES_A_VALUE = /^(COALESCE|IFNULL|IF|NULLIF|GREATEST|LEAST|MIN|MAX)$/;

export const rereadsDate = (facts: Facts, subquery: Expression): boolean =>
  hasDate(typeOf(facts, subquery)) && !/^(mariadb|spider)$/.test(facts.context.target.engine.name);

/** Whether a value is read as a date where it stands, and is not just shown, sorted or stored. */
function isReadAsDate(facts: Facts, use: Node): boolean {
  const parent = facts.parentOf(use)!;
  if (parent.kind === 'case') return hasDate(typeOf(facts, parent));
  if (parent.kind === 'call' && PASSES_A_VALUE.test(parent.name))
    return parent.args.slice(parent.name === 'IF' ? 1 : 0).every((arg) => hasDate(typeOf(facts, arg)));
  if (parent.kind === 'call') return READS_A_DATE.test(parent.name);
  if (parent.kind === 'cast') return /^(DATE|TIME)/.test(parent.type);
  return ['comparison', 'between', 'inList'].includes(parent.kind);
}

/** The filter that tests a value, if there is one. */
const filterOn = (facts: Facts, use: Node) =>
  testsOf(facts.parentOf(use)!).find(({ subject, node }) => subject === use && isFilter(facts, node));

/** Whether a zero date and NULL come to the same where a value is used. */
export function takesZeroAsNull(facts: Facts, use: Node): boolean {
  if (!isReadAsDate(facts, use)) return true;
  const test = filterOn(facts, use);
  if (!test || test.operator.startsWith('<')) return false;
  const least = (test.operator === 'BETWEEN' ? test.values.slice(0, 1) : test.values).map((each) =>
    valueOf(facts, each),
  );
  return test.operator === '>' || least.every((value) => value.tame && isTime(value));
}

/** Puts `sql`, which reads columns, in the place of a subquery. A filter keeps it bare, for an index to serve. */
export function inPlaceOf(facts: Facts, subquery: Expression, sql: string): TextEdit {
  if (!rereadsDate(facts, subquery) || takesZeroAsNull(facts, subquery)) return replace(facts, subquery, sql);
  const { family, scale } = typeOf(facts, subquery);
  const type = family === 'date' ? 'DATE' : `DATETIME${scale ? `(${scale})` : ''}`;
  const reread = `CAST(CONCAT(${sql}) AS ${type})`;
  const test = filterOn(facts, subquery);
  if (!test || test.values.some(hasSubquery)) return replace(facts, subquery, reread);
  const bare = sqlOf(facts, test.node, (node) => (node === subquery ? sql : undefined));
  return replace(facts, test.node, allOf(facts, [bare, `${reread} IS NOT NULL`]));
}

/** Whether a select item is a subquery that HAVING reads as a date, with no temporary table in between. */
export function isReadByHaving(facts: Facts, subquery: Expression): boolean {
  const host = facts.blockOf(subquery);
  return (
    host?.kind === 'select' &&
    !!host.having &&
    isPlainSelect(host, 'with', 'having', 'limit') &&
    findAll(host.having, 'column').some(
      (use) => facts.meaningOf(use) === subquery && !takesZeroAsNull(facts, use),
    )
  );
}

const dateSubqueries = (facts: Facts) =>
  facts
    .all('subquery')
    .filter((node) => rereadsDate(facts, node))
    .map((node) => ({
      name: facts
        .outputsOf(node.query)
        .flatMap(({ expression }) => (expression ? findAll(expression, 'column') : []))[0]?.name.key,
      isItem: facts.parentOf(node)!.kind === 'selectItem',
      isRead: !takesZeroAsNull(facts, node) || isReadByHaving(facts, node),
    }));

/** Whether a rewrite reads a subquery as a date, where the original reads the column that it is stored in. */
export function bypassesStoredDate(original: Facts, result: Facts): boolean {
  return dateSubqueries(result).some(({ name, isRead }) => {
    const before = isRead ? dateSubqueries(original).filter((each) => each.name === name) : [];
    return before.some(({ isItem }) => isItem) && !before.some((each) => each.isRead);
  });
}
