import type { Counterexample, ResultTable } from '../../src/gate/counterexample/outcome.js';
import { witnessScript } from '../../src/optimizer/wording.js';
import { type Child, h } from './dom.js';
import { localize } from './language.js';
import { sqlBlock } from './sql.js';
import { button } from './toolkit.js';
import './counterexample.css';

const text = localize({
  given: { en: 'On these generated rows…', zh: '在这些生成的数据上…' },
  givenNothing: { en: 'On empty tables…', zh: '在空表上…' },
  bound: { en: (name: string) => `Placeholder ${name} = `, zh: (name: string) => `占位符 ${name} = ` },
  differ: { en: '…the results differ:', zh: '…两者结果不同：' },
  noRows: { en: 'no rows', zh: '无数据' },
  inserts: { en: 'As INSERT statements', zh: '对应的 INSERT 语句' },
  copy: { en: 'Copy the INSERTs', zh: '复制 INSERT 语句' },
});

/** A tiny database and what each statement gives on it, with the rows that differ marked. `sql` holds both. */
export function counterexampleView(
  example: Counterexample,
  sql: string,
  [first, second]: readonly [string, string],
  onCopy: () => void,
): Child {
  const { tables, original, candidate, witness, parameters = {} } = example;
  return [
    h('p', {}, witness.length > 0 ? text.given : text.givenNothing),
    h(
      'div',
      { class: 'tiny-tables' },
      tables.map((table) => tinyTable(table.name, usedPart(table, sql))),
    ),
    Object.entries(parameters).map(([name, value]) => h('div', {}, text.bound(name), h('code', {}, value))),
    h('p', {}, text.differ),
    h(
      'div',
      { class: 'tiny-tables' },
      tinyTable(first, original, candidate),
      tinyTable(second, candidate, original),
    ),
    witness.length > 0 &&
      h(
        'details',
        {},
        h('summary', {}, text.inserts),
        sqlBlock(witnessScript(example)),
        button(text.copy, onCopy, { icon: 'copy' }),
      ),
  ];
}

/** Leaves out the columns that neither statement names. The INSERTs have them all. */
function usedPart(table: Counterexample['tables'][number], sql: string): ResultTable {
  const words = new Set(sql.toLowerCase().split(/[^\p{L}\p{N}_$]+/u));
  const isUsed = (_: unknown, at: number) => words.has(table.columns[at]!.toLowerCase());
  const readsOthers =
    /(?:select|distinct|[.,])\s*\*|\bnatural\b/i.test(sql) || !words.has(table.name.toLowerCase());
  if (readsOthers || !table.columns.some(isUsed)) return table;
  return { columns: table.columns.filter(isUsed), rows: table.rows.map((row) => row.filter(isUsed)) };
}

function tinyTable(caption: string, { columns, rows, error }: ResultTable, other?: ResultTable): HTMLElement {
  if (error !== undefined)
    return h('div', {}, h('strong', {}, caption), h('p', { class: 'notice bad' }, error));
  const unmatched = other?.rows.map((row) => JSON.stringify(row));
  const line = (row: ResultTable['rows'][number]) => {
    const twin = unmatched?.indexOf(JSON.stringify(row)) ?? 0;
    if (twin >= 0) unmatched?.splice(twin, 1);
    return h('tr', { class: twin < 0 && 'only-here' }, row.map(cell));
  };
  return h(
    'table',
    {},
    h('caption', {}, caption),
    h(
      'thead',
      {},
      h(
        'tr',
        {},
        columns.map((name) => h('th', { scope: 'col' }, name)),
      ),
    ),
    h(
      'tbody',
      {},
      rows.length > 0
        ? rows.map(line)
        : h('tr', {}, h('td', { class: 'muted', colspan: columns.length }, text.noRows)),
    ),
  );
}

/** Quotes show what would otherwise be invisible, which is often the very difference. */
function cell(value: string | null): HTMLElement {
  if (value === null) return h('td', { class: 'null' }, 'NULL');
  return h('td', {}, /^$|^\s|\s$|^NULL$/.test(value) ? `'${value}'` : value);
}
