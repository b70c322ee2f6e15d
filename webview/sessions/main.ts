import type { Intent, State } from '../../src/extension/sessions/protocol.js';
import { fill, h } from '../shared/dom.js';
import { connect, root } from '../shared/host.js';
import { formatCount } from '../shared/language.js';
import { detail, detailHeader } from './detail.js';
import { SessionList } from './list.js';
import { text } from './text.js';
import './sessions.css';

const header = h('header');
const body = h('main');
const send = connect<State, Intent>(render);
const list = new SessionList(send);
let listScroll = 0;
root.append(header, body);

function render(state: State, changed: ReadonlySet<keyof State>): void {
  if (changed.size === 0) return;
  const { tree, selection, paths, error } = state;
  const skipped = tree ? tree.skipped : state.skipped;
  fill(
    header,
    tree
      ? detailHeader(tree, state, send)
      : [h('h1', {}, text.sessionLogs), h('p', { class: 'muted' }, paths.join(', ') || text.thisMachine)],
    error && h('p', { class: 'notice bad', role: 'alert' }, error),
    !tree && state.unreadable.map((problem) => h('p', { class: 'notice bad' }, problem)),
    skipped > 0 && h('p', { class: 'notice warn' }, text.skipped(formatCount(skipped))),
  );

  const wasList = list.element.isConnected;
  if (!tree || !selection) {
    if (!wasList) fill(body, list.element);
    list.update(state);
    if (!wasList) window.scrollTo(0, listScroll);
  } else if ((['tree', 'selection', 'compared', 'exchange'] as const).some((field) => changed.has(field))) {
    if (wasList) listScroll = window.scrollY;
    redraw(() => fill(body, detail(tree, selection, state, send)), wasList ? 0 : window.scrollY);
    if (changed.has('selection') || changed.has('exchange')) {
      document.getElementById('call-card')?.scrollIntoView({ block: 'nearest' });
    }
  }
}

/** Keeps the places of the page and of its scrolling boxes. */
function redraw(draw: () => void, pageTop: number): void {
  const boxes = () => Array.from(body.querySelectorAll('.tree, .findings'));
  const tops = boxes().map((box) => box.scrollTop);
  draw();
  for (const [index, box] of boxes().entries()) box.scrollTop = tops[index] ?? 0;
  window.scrollTo(0, pageTop);
}
