import type { Intent, State } from '../../src/extension/inspector/protocol.js';
import { fill, h } from '../shared/dom.js';
import { connect, root } from '../shared/host.js';
import { localize } from '../shared/language.js';
import { answer } from './answer.js';
import { details, drawDetails } from './details.js';
import { statementList } from './statement-list.js';
import { progressLine } from './steps.js';
import './inspector.css';

const text = localize({
  gone: { en: 'This case is no longer in the history.', zh: '该案例已不在历史记录中。' },
});

const list = h('nav');
const top = h('section', { id: 'answer' });
const send = connect<State, Intent>(render);
const progress = progressLine(send);
root.append(list, progress.element, top, details);

/** Each part is drawn again only when its own data changes, so that a new step moves no focus and folds nothing. */
function render(state: State, changed: ReadonlySet<keyof State>): void {
  const any = (...fields: (keyof State)[]) => fields.some((field) => changed.has(field));
  const { about } = state;
  if (any('rows', 'selected')) fill(list, state.rows.length > 1 && statementList(state, send));
  progress.update(state);
  if (any('about', 'report', 'trusted', 'gone')) {
    fill(
      top,
      about ? answer({ ...state, about }, send) : state.gone && h('p', { class: 'muted' }, text.gone),
    );
  }
  drawDetails(state, changed, send);
}
