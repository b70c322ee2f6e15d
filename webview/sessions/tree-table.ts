import type { SessionView } from '../../src/extension/sessions/protocol.js';
import { describeFinding } from '../../src/sessions/findings/describe.js';
import type { Totals } from '../../src/sessions/totals.js';
import { type Child, h } from '../shared/dom.js';
import { formatCount, language } from '../shared/language.js';
import { link } from '../shared/link.js';
import { heading, numberCell, numberHeading } from '../shared/table.js';
import { badge } from '../shared/toolkit.js';
import { findingBadge, pagedTable } from './parts.js';
import { formatCost, formatSpan, text } from './text.js';
import { Timeline } from './timeline.js';

type Open = (id: string) => void;

const tokensOf = (totals: Totals) => formatCount(totals.sum_effective + totals.output);

/** A row per session, with its own totals, those of all below it, and when it ran. */
export function treeTable(sessions: readonly SessionView[], selected: string, open: Open): HTMLElement {
  const timeline = new Timeline(sessions);
  const parents = new Set(sessions.map((session) => session.parent_id));
  const headings = [
    heading(text.session),
    [text.calls, text.peakContext, text.tokens, text.treeTokens, text.cost, text.treeCost].map(numberHeading),
    heading(text.timeline(formatSpan(timeline.duration)), 'timeline'),
  ];
  const rowOf = (session: SessionView) =>
    h(
      'tr',
      { 'aria-current': session.id === selected },
      h(
        'td',
        { class: 'notes', style: { 'padding-left': `${8 + session.depth * 18}px` } },
        link(titleOf(session), () => open(session.id), `session-${session.id}`),
        session.agent &&
          session.agent !== titleOf(session) &&
          h('span', { class: 'muted' }, ` · ${session.agent}`),
        ' ',
        [...new Set(session.findings.map(({ kind }) => kind))].map(findingBadge),
        session.waiting_on.length > 0 && badge(text.waiting, 'info'),
        session.orphan && badge(text.orphan, 'warn'),
      ),
      [
        formatCount(session.api_calls),
        formatCount(session.peak_context_total),
        tokensOf(session),
        parents.has(session.id) && tokensOf(session.tree),
        formatCost(session.cost),
        parents.has(session.id) && formatCost(session.tree.cost),
      ].map(numberCell),
      h('td', {}, timeline.track(session)),
    );
  return h(
    'div',
    { class: 'tree' },
    pagedTable(
      headings,
      sessions,
      rowOf,
      sessions.findIndex(({ id }) => id === selected),
    ),
  );
}

export function findingList(sessions: readonly SessionView[], open: Open): Child {
  const items = sessions.flatMap((session) =>
    session.findings.map((finding) =>
      h(
        'li',
        {},
        findingBadge(finding.kind),
        ' ',
        describeFinding(finding)[language],
        ' ',
        link([sessions.length > 1 && `${titleOf(session)} · `, text.call(finding.call)], () =>
          open(finding.call_id),
        ),
      ),
    ),
  );
  return (
    items.length > 0 && [
      h('h2', {}, `${text.findings} (${items.length})`),
      h('ul', { class: 'findings' }, items),
    ]
  );
}

/** OpenCode 1.x repeats the agent in a child's title. */
export function titleOf({ title, id }: SessionView): string {
  return title.replace(/ \(@[^()]+ subagent\)$/, '') || id;
}
