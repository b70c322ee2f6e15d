import { sameName, type Index } from '../../catalog/catalog.js';
import { Cursor } from '../../sql/parser/cursor.js';
import { cached, type Facts } from '../facts.js';
import type { Source } from '../sources.js';

const hintsOf = cached((facts, { node }: Source) =>
  (node.kind === 'table' ? node.indexHints : []).flatMap((span) => {
    const cursor = new Cursor(facts.text(span), facts.mode);
    const ignores = cursor.at('IGNORE');
    cursor.next();
    cursor.next();
    // One for sorting or grouping alone leaves the choice of rows open.
    if (cursor.accept('FOR') && !cursor.accept('JOIN')) return [];
    cursor.expect('(');
    const names = cursor.at(')')
      ? []
      : cursor.list(() => (cursor.accept('PRIMARY') ? 'PRIMARY' : cursor.name().text));
    return { ignores, names };
  }),
);

/** Those that the statement's USE, FORCE and IGNORE INDEX let the server use. */
export function allowedIndexes(facts: Facts, source: Source, indexes: readonly Index[]): readonly Index[] {
  const hints = hintsOf(facts, source);
  if (hints.length === 0) return indexes;
  const isNamed = ({ name }: Index, ignored: boolean) =>
    hints.some(({ ignores, names }) => ignores === ignored && names.some((each) => sameName(each, name)));
  const restricts = hints.some(({ ignores }) => !ignores);
  return indexes.filter((index) => !isNamed(index, true) && (!restricts || isNamed(index, false)));
}
