import type { Row, Send, State } from '../../src/extension/inspector/protocol.js';
import { type Child, h, icon } from '../shared/dom.js';
import { localize } from '../shared/language.js';
import { button, spinner } from '../shared/toolkit.js';
import { VERDICT_LOOKS } from './looks.js';

const text = localize({
  statements: { en: (count: number) => `${count} statements`, zh: (count: number) => `${count} 条语句` },
  applyAll: { en: (count: number) => `Apply all (${count})`, zh: (count: number) => `全部应用（${count}）` },
  cancel: { en: 'Cancel', zh: '取消' },
  migrateAll: { en: 'Migration for all', zh: '全部索引的迁移脚本' },
});

export function statementList({ rows, selected }: State, send: Send): Child {
  const appliable = rows.filter((row) => row.appliable).length;
  const running =
    rows.some(({ status }) => status === 'running') &&
    !['running', 'waiting'].includes(rows[selected]?.status ?? '');
  const line = (row: Row, position: number) =>
    h(
      'button',
      {
        id: `statement-${position}`,
        'aria-current': position === selected,
        onclick: () => send({ type: 'select', position }),
      },
      markOf(row),
      h('span', { class: 'muted number' }, row.line),
      h('code', {}, row.title),
      h('span', {}, row.headline),
    );
  return [
    h(
      'div',
      { class: 'row' },
      h('h3', { class: 'grow' }, text.statements(rows.length)),
      running && button(text.cancel, () => send({ type: 'cancel' }), { id: 'cancel-all' }),
      appliable > 0 &&
        button(text.applyAll(appliable), () => send({ type: 'applyAll' }), { id: 'apply-all' }),
      rows.some((row) => row.indexed) &&
        button(text.migrateAll, () => send({ type: 'migrateAll' }), { id: 'migrate-all' }),
    ),
    h('div', { class: 'statements' }, rows.map(line)),
  ];
}

function markOf({ status, verdict }: Row): HTMLElement {
  if (status === 'running') return spinner();
  const [name, tone] =
    status === 'completed' && verdict ? VERDICT_LOOKS[verdict] : ['circle-large', 'neutral'];
  return h('span', { class: tone }, icon(name));
}
