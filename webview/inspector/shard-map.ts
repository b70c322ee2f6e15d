import type { JoinRoute, ShardRouting, TableRoute } from '../../src/facts/routing/routing.js';
import { h, icon } from '../shared/dom.js';
import { localize } from '../shared/language.js';
import { badge, type Tone } from '../shared/toolkit.js';
import './shard-map.css';

const text = localize({
  one: { en: 'one shard', zh: '单个分片' },
  some: { en: 'some shards', zh: '部分分片' },
  all: { en: 'all shards', zh: '全部分片' },
  unknown: { en: 'unknown', zh: '未知' },
  counted: {
    en: (touched: number, count: number) => `${touched} of ${count} shards`,
    zh: (touched: number, count: number) => `${touched} / ${count} 个分片`,
  },
  key_equality: { en: 'the shard key has one value', zh: '分片键取单个值' },
  key_list: { en: 'the shard key is in a list', zh: '分片键在列表中' },
  key_range: { en: 'the shard key is in a range', zh: '分片键在某个范围内' },
  global_index: { en: 'found through a global index', zh: '通过全局索引定位' },
  routing_comment: { en: 'a comment names the shards', zh: '由注释指定分片' },
  broadcast_table: { en: 'every shard has a copy', zh: '每个分片都有副本' },
  single_table: { en: 'the table is on one shard', zh: '该表只在一个分片上' },
  no_shard_key: { en: 'the table has no shard key', zh: '该表没有分片键' },
  key_hidden: { en: 'an expression or a cast hides the shard key', zh: '分片键被表达式或类型转换遮蔽' },
  key_from_join: { en: 'the shard key comes from another table', zh: '分片键来自另一张表' },
  no_key_filter: { en: 'no filter on the shard key', zh: '没有分片键上的过滤条件' },
  key_missing: { en: 'the shard key is not known', zh: '分片键未知' },
  colocated: { en: 'colocated', zh: '同分片连接' },
  broadcast: { en: 'broadcast', zh: '广播表连接' },
  moved: { en: 'rows move', zh: '跨分片搬运' },
});

const REACH_TONES: Record<TableRoute['reach'], Tone> = {
  one: 'good',
  some: 'info',
  all: 'warn',
  unknown: 'neutral',
};
const JOIN_TONES: Record<JoinRoute['movement'], Tone> = {
  colocated: 'good',
  broadcast: 'good',
  moved: 'warn',
  unknown: 'neutral',
};
const MOST_CELLS = 16;
/** Drawn when the number of shards is not known. */
const USUAL_CELLS = 4;

/** Each table as a row of shards with those it reads lit, then how the joins bring rows together. */
export function shardMap({ tables, joins }: ShardRouting): HTMLElement {
  return h('div', { class: 'card shard-map' }, tables.map(tableRow), joins.map(joinRow));
}

function tableRow(route: TableRoute): HTMLElement {
  const { table, alias, reach, shards_touched: touched, shard_count: count, shard_keys: keys } = route;
  const cells = Math.min(count ?? USUAL_CELLS, MOST_CELLS);
  const exact = touched !== undefined && count !== undefined;
  const lit = exact
    ? Math.ceil((touched / count) * cells)
    : { one: 1, some: cells / 2, all: cells, unknown: 0 }[reach];
  const label = exact ? text.counted(touched, count) : text[reach];
  return h(
    'div',
    { class: `shard-table ${REACH_TONES[reach]}` },
    h(
      'div',
      {},
      h('strong', {}, table),
      alias !== table && ` ${alias}`,
      keys.length > 0 && h('span', { class: 'muted' }, ' ', icon('key'), ` ${keys.join(', ')}`),
    ),
    h(
      'div',
      { class: 'row' },
      h(
        'span',
        { class: 'shards', 'aria-hidden': true },
        Array.from({ length: cells }, (_, at) =>
          h('span', { class: at < lit ? 'lit' : '' }, reach === 'unknown' && '?'),
        ),
      ),
      label,
    ),
    h('div', { class: 'muted' }, text[route.reason]),
  );
}

function joinRow({ left, right, movement, columns }: JoinRoute): HTMLElement {
  return h(
    'div',
    { class: 'row shard-join' },
    h('strong', {}, left),
    icon(movement === 'moved' ? 'arrow-swap' : 'link'),
    h('strong', {}, right),
    badge(text[movement], JOIN_TONES[movement]),
    h('span', { class: 'muted' }, columns.map((pair) => `${pair.left} = ${pair.right}`).join(', ')),
  );
}
