import type { SessionView } from '../../src/extension/sessions/protocol.js';
import { h } from '../shared/dom.js';
import { numberCell, numberHeading } from '../shared/table.js';
import { formatMoment, formatShare, text } from './text.js';
import { ceilingOf } from './token-chart.js';
import { type Measure, MEASURES, tokenGraph } from './token-panel.js';
import { titleOf } from './tree-table.js';

/** Two sessions on one scale, and how the second differs from the first. */
export function comparison(first: SessionView, second: SessionView): HTMLElement {
  const ceiling = ceilingOf(first.graph, second.graph);
  const side = (session: SessionView, letter: string) =>
    h(
      'section',
      {},
      h('h2', {}, `${letter}: ${titleOf(session)}`),
      h(
        'div',
        { class: 'muted' },
        [session.agent, formatMoment(session.created)].filter(Boolean).join(' · '),
      ),
      tokenGraph(session.graph, { ceiling }),
    );
  const rowOf = ({ label, of, format }: Measure) => {
    const [a, b] = [of(first.graph.totals), of(second.graph.totals)];
    const change = a === b ? '–' : `${b > a && a > 0 ? '+' : ''}${formatShare(b / a - 1)}`;
    return h('tr', {}, h('th', { scope: 'row' }, label), [format(a), format(b), change].map(numberCell));
  };
  return h(
    'div',
    { class: 'comparison' },
    h('div', { class: 'sides' }, side(first, 'A'), side(second, 'B')),
    h(
      'table',
      { class: 'session-table' },
      h('thead', {}, h('tr', {}, h('td'), ['A', 'B', text.change].map(numberHeading))),
      h('tbody', {}, MEASURES.map(rowOf)),
    ),
  );
}
