import { sideEffectOf } from '../../database/side-effects.js';
import type { Session } from '../../database/session.js';
import { analyse, type Context, type Facts } from '../../facts/facts.js';
import { applyEdits, type TextEdit } from '../../sql/edits.js';
import { backquote, qualified } from '../../sql/quote.js';
import { SqlError } from '../../sql/sql-error.js';
import { Undecided } from './outcome.js';

export type Side = 'original' | 'candidate';

const VOLATILE =
  /^(RAND|UUID|UUID_SHORT|SYSDATE|RANDOM_BYTES|FOUND_ROWS|ROW_COUNT|LAST_INSERT_ID|CONNECTION_ID|LOAD_FILE)$/;

export function invalid(side: Side, message: string): Undecided {
  const [en, zh] = side === 'original' ? ['first', '一'] : ['second', '二'];
  return new Undecided(
    { en: `The ${en} statement cannot run. ${message}`, zh: `第${zh}条语句无法执行。${message}` },
    { invalid: side },
  );
}

/** A statement ready for trials: its views are written out and its locks are gone. Throws `Undecided` if it must not run. */
export async function prepare(sql: string, side: Side, context: Context, session: Session): Promise<Facts> {
  let facts: Facts;
  try {
    const written = analyse(sql, context);
    const unknown = written.problems.find(({ kind }) => kind === 'unknown_table');
    if (unknown) throw invalid(side, unknown.message);
    facts = analyse(withoutViews(written, false), context);
  } catch (error) {
    throw error instanceof SqlError ? invalid(side, error.message) : error;
  }

  const volatile = facts.all('call').find(({ name }) => VOLATILE.test(name));
  if (volatile) {
    throw new Undecided({
      en: `${volatile.name}() gives another value each time, so results cannot be compared.`,
      zh: `${volatile.name}() 每次返回不同的值，无法比较结果。`,
    });
  }
  if (facts.all('table').some(({ partitions }) => partitions.length > 0)) {
    throw new Undecided({
      en: 'A statement reads named partitions, which generated tables lack.',
      zh: '语句读取了指定的分区，而生成的表没有分区。',
    });
  }
  // A stored function would read the real tables, whatever the statement's own names mean.
  const effect = await sideEffectOf(session, facts.statement);
  if (effect)
    throw new Undecided({ en: `A statement was not run. ${effect.en}`, zh: `未执行语句。${effect.zh}` });
  return facts;
}

/** Inside a view, tables get their schema, so that no name of the outer statement can capture them. */
function withoutViews(facts: Facts, insideView: boolean): string {
  const edits = facts.sources.flatMap(({ node, name, view, body, table, columns }): TextEdit[] => {
    const put = (text: string) => [
      { start: node.start, end: node.end, text: `${text} ${backquote(name.text)}` },
    ];
    if (table?.schema && insideView) return put(qualified(table));
    if (!view) return [];
    if (!body)
      throw new Undecided({
        en: `The view ${view.name} could not be read.`,
        zh: `无法读取视图 ${view.name}。`,
      });
    const outputs = body.facts.outputsOf(body.query);
    const query = withoutViews(body.facts, true);
    if (!view.columnNames) return put(`(${query})`);
    const renamed = outputs.map(
      (output, at) => `${backquote(output.name)} AS ${backquote(columns[at]?.name ?? output.name)}`,
    );
    return put(`(SELECT ${renamed.join(', ')} FROM (${query}) view_)`);
  });
  const locks = facts.statement.locks.map((span) => ({ ...span, text: '' }));
  const qualifiers = facts
    .all('column')
    .flatMap(({ schema, table }) =>
      schema && table ? { start: schema.start, end: table.start, text: '' } : [],
    );
  return applyEdits(facts.statement.text, [...edits, ...locks, ...qualifiers]);
}
