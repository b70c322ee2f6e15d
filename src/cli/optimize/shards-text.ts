import type { Report } from '../../optimizer/report.js';

const WORDS = {
  one: { en: 'one shard', zh: '单个分片' },
  some: { en: 'some shards', zh: '部分分片' },
  all: { en: 'all shards', zh: '全部分片' },
  unknown: { en: 'unknown', zh: '未知' },
  colocated: { en: 'colocated', zh: '同分片连接' },
  broadcast: { en: 'broadcast', zh: '广播表连接' },
  moved: { en: 'rows move', zh: '跨分片搬运' },
  shards_touched: { en: 'Shards touched', zh: '访问的分片' },
  remote_statements: { en: 'Statements to the shards', zh: '发往分片的语句' },
  rows_pulled: { en: 'Rows pulled', zh: '取回的行' },
};

/** A line for each table, join and measured count, with what it becomes where the answer changes it. */
export function shardLines({ before, after, language }: Report): string[] {
  const say = (word: keyof typeof WORDS) => WORDS[word][language];
  const linesOf = ({ shard_routing: routing, shard_traffic: traffic }: Report['before']) =>
    new Map([
      ...(routing?.tables ?? []).map(({ alias, reach }) => [alias, say(reach)] as const),
      ...(routing?.joins ?? []).map(
        ({ left, right, movement }) => [`${left} + ${right}`, say(movement)] as const,
      ),
      ...(['shards_touched', 'remote_statements', 'rows_pulled'] as const).flatMap((count) =>
        traffic ? [[say(count), traffic[count].toLocaleString('en')] as const] : [],
      ),
    ]);
  const later = linesOf(after);
  return [...linesOf(before)].map(
    ([label, value]) => `${label}: ${[...new Set([value, later.get(label) ?? value])].join(' → ')}`,
  );
}
