import type { GraphCall, TokenGraph } from '../../src/sessions/graph.js';
import type { Totals } from '../../src/sessions/totals.js';
import { type Child, h } from '../shared/dom.js';
import { formatCount } from '../shared/language.js';
import { link } from '../shared/link.js';
import { heading, numberCell, numberHeading } from '../shared/table.js';
import { badge } from '../shared/toolkit.js';
import { pagedTable, sums, toolLabel } from './parts.js';
import { formatCost, formatShare, formatSpan, text } from './text.js';
import { ceilingOf, type ChartOptions, LAYERS, TokenChart } from './token-chart.js';
import './token-panel.css';

interface PanelOptions {
  readonly onOpen: (callId: string) => void;
  readonly selected?: string | null;
  /** Shown between the graph and the table. */
  readonly details?: Child;
}

export interface Measure {
  readonly label: string;
  readonly of: (totals: Totals) => number;
  readonly format: (value: number) => string;
}

export const MEASURES: readonly Measure[] = [
  { label: text.calls, of: (totals) => totals.api_calls, format: formatCount },
  { label: text.peakPrompt, of: (totals) => totals.peak_effective, format: formatCount },
  { label: text.peakContext, of: (totals) => totals.peak_context_total, format: formatCount },
  { label: text.allPrompts, of: (totals) => totals.sum_effective, format: formatCount },
  { label: text.output, of: (totals) => totals.output, format: formatCount },
  { label: text.cacheShare, of: (totals) => totals.cache_read / totals.sum_effective, format: formatShare },
  { label: text.compactions, of: (totals) => totals.compactions, format: formatCount },
  { label: text.cost, of: (totals) => totals.cost, format: formatCost },
];

/** A session's totals, its graph and its table of calls. */
export function tokenPanel(graph: TokenGraph, { onOpen, selected, details }: PanelOptions): HTMLElement {
  if (graph.calls.length === 0) return h('p', { class: 'muted' }, text.noCalls);
  const tile = ({ label, of, format }: Measure) =>
    h('div', {}, h('dt', {}, label), h('dd', {}, format(of(graph.totals))));
  return h(
    'div',
    { class: 'token-panel' },
    h('dl', { class: 'tiles' }, MEASURES.map(tile)),
    tokenGraph(graph, { ceiling: ceilingOf(graph), selected, onSelect: onOpen }),
    details ?? h('p', { class: 'muted' }, text.graphHelp),
    callTable(graph.calls, selected, onOpen),
  );
}

export function tokenGraph(graph: TokenGraph, options: ChartOptions): HTMLElement {
  if (graph.calls.length === 0) return h('p', { class: 'muted' }, text.noCalls);
  const { calls, context_limit, compacts_at } = graph;
  const key = (shape: string, colour: string, label: string, glyph?: string) =>
    h(
      'span',
      {},
      h('span', { class: `key ${shape}`, style: { color: `var(--chart-${colour})` } }, glyph),
      label,
    );
  const level = (tokens: number, label: (tokens: string) => string) =>
    label(formatCount(tokens)) + (tokens > options.ceiling ? text.aboveGraph : '');
  const legend = [
    LAYERS.filter((layer) => calls.some(({ usage }) => usage?.[layer])).map((layer) =>
      key('block', layer, text[layer]),
    ),
    context_limit === null
      ? h('span', { class: 'muted' }, text.limitUnknown)
      : key('solid', 'limit', level(context_limit, text.limit)),
    compacts_at !== null && key('dashed', 'compaction', level(compacts_at, text.compactsAt)),
    calls.some(({ kind }) => kind !== 'call') && key('glyph', 'compaction', text.compaction, '▼'),
    calls.some(({ inherited }) => inherited) && h('span', { class: 'muted' }, text.faded),
    calls.some(({ usage }) => !usage) && key('glyph', 'limit', text.noTokens, '✕'),
  ];
  return h('figure', { class: 'token-graph' }, new TokenChart(graph, options), h('figcaption', {}, legend));
}

export function callBadges({ kind, ending, retried, inherited }: GraphCall): Child {
  return [
    kind !== 'call' && badge(text.compaction, 'warn'),
    ending !== 'finished' &&
      badge(text[ending], ending === 'open' || ending === 'aborted' ? 'neutral' : 'bad'),
    retried && badge(text.retried, 'warn'),
    inherited && badge(text.inherited),
  ];
}

function callTable(
  calls: readonly GraphCall[],
  selected: PanelOptions['selected'],
  onOpen: PanelOptions['onOpen'],
) {
  const headings = [
    heading(text.callHeading),
    [...LAYERS.map((layer) => text[layer]), text.context, text.time].map(numberHeading),
    heading(text.notes, 'wide'),
  ];
  const rowOf = (call: GraphCall, index: number) => {
    const figures = [...LAYERS.map((layer) => call.usage?.[layer]), sums(call)?.context];
    return h(
      'tr',
      { 'aria-current': call.id === selected },
      h(
        'td',
        { class: 'tight' },
        link(text.call(index + 1), () => onOpen(call.id), `call-${call.id}`),
      ),
      figures.map((value) => numberCell(value === undefined ? '–' : formatCount(value))),
      numberCell(call.ending === 'open' ? '–' : formatSpan(call.updated - call.started)),
      h(
        'td',
        { class: 'notes' },
        call.agent && `${call.agent} `,
        callBadges(call),
        call.tools.map(toolLabel).join(', '),
      ),
    );
  };
  return pagedTable(
    headings,
    calls,
    rowOf,
    calls.findIndex(({ id }) => id === selected),
  );
}
