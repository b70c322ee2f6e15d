import { sameName } from '../catalog/catalog.js';
import { analyse, type Facts } from '../facts/facts.js';
import { isAggregate } from '../facts/functions.js';
import { quirksOf } from '../facts/quirks.js';
import { isStored } from '../facts/shape.js';
import type { Output } from '../facts/sources.js';
import { readsItsOwnTarget } from '../facts/write-target.js';
import { applyEdits, type TextEdit } from '../sql/edits.js';
import { quoteName } from '../sql/quote.js';
import { shorthandNote } from '../sql/shorthand.js';
import { SqlError } from '../sql/sql-error.js';
import type { Column } from '../sql/tree.js';
import { contains, isQuery, unwrap } from '../sql/walk.js';
import type { Localized } from '../support/language.js';
import { clockMargins } from './clock-margins.js';
import { insertAt, qualifyColumns, replaceSpan } from './edit.js';
import { hasNumberedPlaceholder } from './numbered.js';
import { bypassesStoredDate } from './subqueries/zero-dates.js';
import { isNameTaken, outermost } from './text.js';

/** Whether a name would mean something else once a rule had spelled it out. */
function isUnsafeAlias(facts: Facts, node: Column): boolean {
  const binding = facts.bindingOf(node);
  const block = facts.blockOf(node);
  if (binding?.output && binding.query.kind === 'select' && binding.query !== block) {
    const between = facts
      .ancestorsOf(node)
      .findLast((each) => isQuery(each) && facts.blockOf(each) === binding.query);
    return !!between && facts.sourcesUsedBy(node).some((source) => isNameTaken(facts, source, between));
  }
  // As a key of a window, MariaDB prefers an alias to a column, and MySQL the column.
  const parent = facts.parentOf(node)!;
  const isWindowKey = (parent.kind === 'orderItem' ? facts.parentOf(parent)! : parent).kind === 'window';
  return (
    isWindowKey &&
    !node.table &&
    !binding?.output &&
    block?.kind === 'select' &&
    /^(mariadb|spider)$/.test(facts.context.target.engine.name) &&
    facts
      .outputsOf(block)
      .some(({ name, column }) => sameName(name, node.name.text) && column !== binding?.column)
  );
}

/** Why no rule may touch a statement, if that is so. */
export function whyLeftAlone(facts: Facts): Localized | undefined {
  const { locks, into, executableComment } = facts.statement;
  if (facts.problems.length > 0) return { en: 'Some of its names are unknown.', zh: '语句中有未知的名称。' };
  if (facts.statement.shorthand) return shorthandNote(facts.statement);
  if (locks.length > 0)
    return { en: 'A rewrite could change which rows it locks.', zh: '改写可能改变其锁定的行。' };
  if (into) return { en: 'It writes its result with INTO.', zh: '该语句通过 INTO 写出结果。' };
  if (executableComment)
    return { en: 'What its /*! comment means depends on the server.', zh: '其 /*! 注释的含义取决于服务器。' };
  if (facts.all('variable').some(({ assigned }) => assigned)) {
    return {
      en: 'It assigns to a variable, so the order of evaluation matters.',
      zh: '该语句给变量赋值，结果取决于求值顺序。',
    };
  }
  if (facts.blocks.some(({ modifiers }) => modifiers.some(({ key }) => key === 'sql_calc_found_rows'))) {
    return { en: 'A rewrite could change FOUND_ROWS().', zh: '改写可能改变 FOUND_ROWS() 的结果。' };
  }
  if (facts.all('column').some((column) => isUnsafeAlias(facts, column))) {
    return { en: 'An alias in it could be taken for another name.', zh: '语句中的别名可能与其他名称混淆。' };
  }
  const foldsOuterRows = facts.all('call').some((call) => {
    const used = isAggregate(call) ? facts.sourcesUsedBy(call) : [];
    return used.length > 0 && used.every(({ block }) => block !== facts.blockOf(call));
  });
  return foldsOuterRows
    ? { en: 'A subquery aggregates the rows of an outer query.', zh: '子查询对外层查询的行做了聚合。' }
    : undefined;
}

/**
 * The statement after a rule's edits, with its comments and its result's column names kept. Undefined when that
 * cannot be done, a name no longer resolves, or the server would read a part in another way. Edits that are not SQL
 * throw.
 */
export function applied(facts: Facts, edits: readonly TextEdit[]): Facts | undefined {
  let result = reanalysed(facts, edits);
  if (result?.problems.some(({ kind }) => kind === 'ambiguous_column')) {
    result = reanalysed(facts, [...edits, ...qualifyColumns(facts, facts.statement.root)]);
  }
  if (!result || result.problems.length > 0) return undefined;
  if (readsItsOwnTarget(result) && !readsItsOwnTarget(facts)) return undefined;
  const quirks = quirksOf(facts, facts.statement.root);
  if ([...quirksOf(result, result.statement.root)].some((quirk) => !quirks.has(quirk))) return undefined;
  if (bypassesStoredDate(facts, result)) return undefined;
  const margins = clockMargins(facts, result);
  if (margins.length > 0) result = reanalysed(result, margins);
  return result && result.statement.text !== facts.statement.text ? withNamesOf(facts, result) : undefined;
}

function reanalysed(facts: Facts, all: readonly TextEdit[]): Facts | undefined {
  const edits = outermost(all);
  const lost = facts.statement.comments.filter(
    (comment) =>
      edits.some((edit) => contains(edit, comment)) &&
      !edits.some(({ text }) => text.includes(facts.text(comment))),
  );
  if (lost.some((comment) => facts.text(comment).startsWith('/*+'))) return undefined;
  const commented = edits.map((edit) => {
    const comments = lost.filter((comment) => contains(edit, comment)).map((comment) => facts.text(comment));
    const kept = comments.map((comment) => (comment.startsWith('/*') ? ` ${comment} ` : ` ${comment}\n`));
    return { ...edit, text: kept.join('') + edit.text };
  });
  const sql = applyEdits(facts.statement.text, commented);
  try {
    return analyse(sql, facts.context);
  } catch (error) {
    throw error instanceof SqlError ? new SqlError(`${error.message} In: ${sql.slice(0, 2000)}`) : error;
  }
}

/** The server names a column of a source that it merges as the source spells it, and any other as it is written. */
function nameOf({ name, item, column }: Output): string {
  const body = column?.source.body;
  const isMerged = body && !isStored(unwrap(body.query));
  return isMerged && item?.kind === 'selectItem' && !item.alias ? column.name : name;
}

function withNamesOf(original: Facts, result: Facts): Facts | undefined {
  const names = original.outputs.map(nameOf);
  if (result.outputs.length !== names.length) return undefined;
  const aliases: TextEdit[] = [];
  for (const [position, output] of result.outputs.entries()) {
    const { item } = output;
    const wanted = names[position]!;
    if (nameOf(output) === wanted) continue;
    if (item?.kind !== 'selectItem' || hasNumberedPlaceholder(wanted)) return undefined;
    aliases.push(
      item.alias
        ? replaceSpan(item.alias, quoteName(wanted))
        : insertAt(item.end, ` AS ${quoteName(wanted)}`),
    );
  }
  const named = aliases.length > 0 ? reanalysed(result, aliases) : result;
  return named?.problems.length === 0 ? named : undefined;
}
