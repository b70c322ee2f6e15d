import type { IndexReport } from '../../src/optimizer/candidate.js';
import { ON_EACH_SHARD } from '../../src/optimizer/wording.js';
import { h } from '../shared/dom.js';
import { locale, localize } from '../shared/language.js';
import { sqlBlock } from '../shared/sql.js';
import { badge } from '../shared/toolkit.js';
import { statusBadge } from './looks.js';

const text = localize({
  measured: { en: 'Measured', zh: '已测量' },
  unmeasured: { en: 'Not measured', zh: '未测量' },
  local: { en: 'local', zh: '本地索引' },
  global: { en: 'global', zh: '全局索引' },
  redundant: {
    en: (names: string) => `It makes ${names} needless.`,
    zh: (names: string) => `它会使 ${names} 变得多余。`,
  },
  eachShard: ON_EACH_SHARD,
});

export function indexCard(index: IndexReport): HTMLElement {
  const { ddl, status, reason, hit_path, scope, measured, size_bytes, write_cost, makes_redundant } = index;
  const size =
    size_bytes &&
    (size_bytes / 2 ** 20).toLocaleString(locale, {
      style: 'unit',
      unit: 'megabyte',
      maximumSignificantDigits: 2,
    });
  const notes = [
    write_cost,
    index.on_each_shard && text.eachShard,
    makes_redundant.length > 0 && text.redundant(makes_redundant.join(', ')),
  ];
  return h(
    'div',
    { class: 'index' },
    sqlBlock(ddl),
    h(
      'div',
      { class: 'row' },
      status === 'chosen'
        ? badge(measured ? text.measured : text.unmeasured, measured ? 'good' : 'neutral')
        : statusBadge(status),
      scope && badge(text[scope]),
      Boolean(size) && badge(size),
      h('span', {}, hit_path),
    ),
    reason && h('p', {}, reason),
    status !== 'withdrawn' && h('p', { class: 'muted' }, notes.filter(Boolean).join(' ')),
  );
}
