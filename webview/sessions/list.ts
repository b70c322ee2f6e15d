import type { Intent, ListRow, State } from '../../src/extension/sessions/protocol.js';
import { fill, h, icon } from '../shared/dom.js';
import { local } from '../shared/host.js';
import { formatCount } from '../shared/language.js';
import { link } from '../shared/link.js';
import { numberCell } from '../shared/table.js';
import { button, spinner, textField } from '../shared/toolkit.js';
import { findingBadge, pagedTable } from './parts.js';
import { formatCost, formatMoment, text } from './text.js';

/** A shorter word would match ids by chance. */
const ID_PART = 6;

const FIGURES = {
  api_calls: text.calls,
  peak_context_total: text.peakContext,
  tokens: text.tokens,
  cost: text.cost,
};
const COLUMNS = { title: text.session, updated: text.updated, children: text.subAgents, ...FIGURES };
type Column = keyof typeof COLUMNS;
type Figure = keyof typeof FIGURES;

/** The list keeps its search field across updates, so that totals can arrive while the user types. */
export class SessionList {
  private readonly actions = h('div', { class: 'row' });
  private readonly results = h('div');
  private query = local.get('query', '');
  private order = local.get<{ by: Column; descending: boolean }>('order', {
    by: 'updated',
    descending: true,
  });
  private state: State | undefined;
  private readonly search = textField(
    { id: 'search', value: this.query, placeholder: text.search, 'aria-label': text.search },
    (query) => {
      local.set('query', (this.query = query));
      this.drawResults();
    },
  );

  readonly element = h(
    'div',
    {},
    h('div', { class: 'row list-tools' }, this.search, this.actions),
    this.results,
  );

  constructor(private readonly send: (intent: Intent) => void) {}

  update(state: State): void {
    const { send } = this;
    this.state = state;
    fill(
      this.actions,
      button(text.scan, () => send({ type: 'scan' }), { id: 'scan', disabled: !state.rows?.length }),
      button(text.openLogs, () => send({ type: 'chooseLogs' }), { id: 'choose' }),
      state.paths.length > 0 && button(text.localLogs, () => send({ type: 'localLogs' })),
      button(text.refresh, () => send({ type: 'refresh' }), {
        id: 'refresh',
        icon: 'refresh',
        appearance: 'icon',
      }),
    );
    this.drawResults();
  }

  private drawResults(): void {
    const { rows, totals, error } = this.state!;
    if (!rows) return fill(this.results, !error && h('p', { class: 'muted' }, spinner(), ' ', text.reading));
    const children = new Map<string, number>();
    for (const { id, root } of rows) if (id !== root) children.set(root, (children.get(root) ?? 0) + 1);

    const { by, descending } = this.order;
    const valueOf = (row: ListRow) =>
      (by === 'children'
        ? children.get(row.id)
        : by === 'updated'
          ? row.updated
          : totals?.[row.id]?.[by as Figure]) ?? 0;
    const compare = (a: ListRow, b: ListRow) =>
      by === 'title' ? a.title.localeCompare(b.title, undefined, { numeric: true }) : valueOf(a) - valueOf(b);
    const shown = this.matching(rows).sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
    if (shown.length === 0)
      return fill(this.results, h('p', {}, rows.length > 0 ? text.noMatch : text.noSessions));
    fill(
      this.results,
      h(
        'p',
        { class: 'muted', role: 'status' },
        text.listed(formatCount(shown.length)),
        ' ',
        !totals && !error && spinner(),
      ),
      pagedTable(
        (Object.keys(COLUMNS) as Column[]).map((column) => this.heading(column)),
        shown,
        (row) => this.row(row, children.get(row.id)),
      ),
    );
  }

  /** A search also finds sub-agents, which are otherwise inside their root's row. */
  private matching(rows: readonly ListRow[]): ListRow[] {
    const words = this.query.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return rows.filter(({ id, root }) => id === root);
    return rows.filter((row) => {
      const kinds = this.state!.findings?.[row.id]?.map((kind) => text[kind]) ?? [];
      const all = [row.title, this.agentOf(row), row.directory, ...kinds].join(' ').toLowerCase();
      return words.every(
        (word) => all.includes(word) || (word.length >= ID_PART && row.id.toLowerCase().includes(word)),
      );
    });
  }

  private heading(column: Column): HTMLElement {
    const { by, descending } = this.order;
    const sort = () => {
      this.order = { by: column, descending: column === by ? !descending : column !== 'title' };
      local.set('order', this.order);
      this.drawResults();
    };
    const direction = column === by ? (descending ? 'descending' : 'ascending') : undefined;
    return h(
      'th',
      { scope: 'col', class: column === 'title' ? 'wide' : 'number', 'aria-sort': direction },
      link(
        [COLUMNS[column], direction && icon(descending ? 'arrow-small-down' : 'arrow-small-up')],
        sort,
        `sort-${column}`,
      ),
    );
  }

  private row(row: ListRow, children: number | undefined): HTMLElement {
    const { totals, findings } = this.state!;
    const figures = totals?.[row.id];
    return h(
      'tr',
      {},
      h(
        'td',
        { class: 'notes' },
        row.id !== row.root && [icon('indent', text.subAgents), ' '],
        link(row.title || row.id, () => this.send({ type: 'open', id: row.id }), `row-${row.id}`),
        ' ',
        findings?.[row.id]?.map(findingBadge),
        h('div', { class: 'muted small' }, [this.agentOf(row), row.directory].filter(Boolean).join(' · ')),
      ),
      numberCell(formatMoment(row.updated)),
      numberCell(children ? formatCount(children) : '–'),
      (Object.keys(FIGURES) as Figure[]).map((figure) =>
        numberCell(figures && (figure === 'cost' ? formatCost : formatCount)(figures[figure])),
      ),
    );
  }

  private agentOf(row: ListRow): string | null | undefined {
    return row.agent ?? this.state!.totals?.[row.id]?.agent;
  }
}
