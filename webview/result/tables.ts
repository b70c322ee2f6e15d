import type { ColumnStatistics } from '../../src/analysis/results/statistics.js';
import { PAGE_ROWS } from '../../src/extension/analysis/page-size.js';
import type { Intent, State } from '../../src/extension/analysis/protocol.js';
import { type Child, h } from '../shared/dom.js';
import { formatCount } from '../shared/language.js';
import { link } from '../shared/link.js';
import { heading, numberCell, numberHeading, table } from '../shared/table.js';
import { button } from '../shared/toolkit.js';
import { text } from './text.js';

type Send = (intent: Intent) => void;

const FIGURES = ['count', 'nulls', 'distinct', 'sum', 'mean', 'min', 'max'] as const;

export function rowLink(label: string, row: number, send: Send): HTMLElement {
  return link(label, () => send({ type: 'showRow', row, cited: true }));
}

export function statisticsTable(columns: readonly ColumnStatistics[], send: Send): HTMLElement {
  const shown = (figure: ColumnStatistics[(typeof FIGURES)[number]]): Child => {
    if (typeof figure === 'number') return formatCount(figure);
    return typeof figure === 'object' ? rowLink(figure.value, figure.row, send) : figure;
  };
  const cell = (column: ColumnStatistics, name: (typeof FIGURES)[number]) =>
    name === 'sum' && column.not_a_number
      ? [text.notANumber, shown(column.not_a_number)]
      : shown(column[name]);
  return table(
    [heading(text.column), FIGURES.map((name) => numberHeading(text[name]))],
    columns.map((column) =>
      h(
        'tr',
        {},
        h('th', { scope: 'row' }, column.name),
        FIGURES.map((name) => numberCell(cell(column, name))),
      ),
    ),
  );
}

export function rowsTable(
  { columns, rows: total }: NonNullable<State['result']>,
  { first, rows, cited }: NonNullable<State['page']>,
  send: Send,
): Child {
  const after = first + rows.length;
  const turn = (id: 'previous' | 'next', row: number, disabled: boolean) =>
    button(text[id], () => send({ type: 'showRow', row, cited: false }), { id, disabled });
  return [
    h(
      'p',
      { class: 'row' },
      turn('previous', Math.max(1, first - (after > total ? PAGE_ROWS : rows.length)), first === 1),
      turn('next', after, after > total),
    ),
    table(
      [numberHeading('#'), columns.map(({ name }) => heading(name))],
      rows.map((row, at) =>
        h(
          'tr',
          { 'aria-current': cited && at === 0 },
          h('th', { class: 'number', scope: 'row' }, first + at),
          row.map((value) =>
            h(
              'td',
              {},
              value === null ? h('i', { class: 'muted' }, 'NULL') : h('div', { class: 'value' }, value),
            ),
          ),
        ),
      ),
    ),
  ];
}
