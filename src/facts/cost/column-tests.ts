import type { Table } from '../../catalog/catalog.js';
import { quoteName } from '../../sql/quote.js';
import type { Expression, Node } from '../../sql/tree.js';
import { childrenOf, descendants } from '../../sql/walk.js';
import { computedColumnOf, isComputed } from '../computed/column.js';
import { isConstant } from '../deterministic.js';
import { cached, type Facts } from '../facts.js';

/** A test of one stored column, or of an expression that an index could hold, against constants, which a sample of the table can answer. */
interface ColumnTest {
  readonly table: Table;
  readonly column: string;
  readonly sql: string;
}

const KINDS: readonly Node['kind'][] = ['comparison', 'between', 'inList', 'like'];
const LONGEST_TEST = 400;
const MOST_TESTS = 16;

const columnTestOf = cached((facts, term: Node): ColumnTest | undefined => {
  if (!KINDS.includes(term.kind) || term.end - term.start > LONGEST_TEST) return undefined;
  const [subject, other] = childrenOf(term).filter((each) => !isConstant(facts, each as Expression));
  if (!subject || other) return undefined;
  const computed = computedColumnOf(facts, subject as Expression);
  const column = computed ? facts.columnsIn(subject)[0] : facts.columnOf(subject);
  const unbound = descendants(term).some(({ kind }) => kind === 'placeholder' || kind === 'variable');
  if (!column?.source.table || unbound) return undefined;
  const [before, after] = [
    { start: term.start, end: subject.start },
    { start: subject.end, end: term.end },
  ];
  return {
    table: column.source.table,
    column: column.name,
    sql:
      facts.text(before) +
      (computed && isComputed(computed) ? computed.name : quoteName((computed ?? column).name)) +
      facts.text(after),
  };
});

/** The tests on a table that some statements make, each once. */
export function columnTestsOn(table: Table, statements: readonly Facts[]): ColumnTest[] {
  const tests = statements.flatMap((facts) =>
    KINDS.flatMap((kind) => facts.all(kind).flatMap((term) => columnTestOf(facts, term) ?? [])),
  );
  const bySql = new Map(tests.filter((test) => test.table === table).map((test) => [test.sql, test]));
  return [...bySql.values()].slice(0, MOST_TESTS);
}

/** The share of a table's sample that passed a term, if it was tried. */
export function sampledShare(facts: Facts, term: Expression): number | undefined {
  const test = columnTestOf(facts, term);
  return test?.table.statistics?.columns[test.column]?.shares?.[test.sql];
}
