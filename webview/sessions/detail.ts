import type { Intent, Selection, State, TreeView } from '../../src/extension/sessions/protocol.js';
import { type Child, h } from '../shared/dom.js';
import { button, checkbox } from '../shared/toolkit.js';
import { callCard } from './call-card.js';
import { comparison } from './comparison.js';
import { formatMoment, text } from './text.js';
import { tokenPanel } from './token-panel.js';
import { findingList, titleOf, treeTable } from './tree-table.js';

type Send = (intent: Intent) => void;

export function detailHeader(
  { sessions: [root] }: TreeView,
  { following, compared }: State,
  send: Send,
): Child {
  const { agent, source, version, directory, created, id } = root!;
  const program = source === 'shardwise' ? 'Shardwise' : `OpenCode ${version}`.trim();
  return [
    h(
      'div',
      { class: 'row' },
      button(text.allSessions, () => send({ type: 'list' }), {
        id: 'back',
        icon: 'arrow-left',
        appearance: 'icon',
      }),
      h('h1', {}, titleOf(root!)),
      checkbox(
        text.follow,
        { id: 'follow', checked: following },
        (on) => on !== following && send({ type: 'follow', on }),
      ),
      source !== 'shardwise' && button(text.setLimits, () => send({ type: 'setLimits' }), { id: 'limits' }),
      button(
        compared ? text.endCompare : text.compare,
        () => send({ type: compared ? 'endCompare' : 'compare' }),
        { id: 'compare' },
      ),
      button(text.export, () => send({ type: 'export' }), { id: 'export' }),
    ),
    h(
      'p',
      { class: 'muted' },
      [agent, program, directory, formatMoment(created), id].filter(Boolean).join(' · '),
    ),
  ];
}

export function detail(
  { sessions }: TreeView,
  selection: Selection,
  { compared, exchange }: State,
  send: Send,
): Child {
  const open = (id: string) => send({ type: 'open', id });
  const session = sessions.find(({ id }) => id === selection.session) ?? sessions[0]!;
  const { calls } = session.graph;
  const index = calls.findIndex(({ id }) => id === selection.call);
  const details = calls[index] && callCard(calls[index], index + 1, exchange);
  // Each of Shardwise's own calls has a row of its own.
  const row = sessions.find(({ id }) => id === selection.call)?.id ?? session.id;
  return [
    sessions.length > 1 && treeTable(sessions, row, open),
    findingList(sessions, open),
    compared
      ? comparison(session, compared)
      : [
          sessions.length > 1 && h('h2', {}, titleOf(session)),
          tokenPanel(session.graph, { onOpen: open, selected: selection.call, details }),
        ],
  ];
}
