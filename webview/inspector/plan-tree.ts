import type { Plan, PlanStep } from '../../src/engines/plan.js';
import { sharesOfWork } from '../../src/extension/inspector/plan-diff.js';
import { h, icon } from '../shared/dom.js';
import { formatCount, localize } from '../shared/language.js';
import { badge } from '../shared/toolkit.js';
import './plan-tree.css';

const text = localize({
  costliest: { en: 'costliest', zh: '开销最大' },
  ask: {
    en: (operator: string) => `Ask the database’s source about ${operator}`,
    zh: (operator: string) => `在数据库源码中查询 ${operator}`,
  },
  changed: { en: 'changed', zh: '有变化' },
  rows: {
    en: (count: number) => `${formatCount(count)} ${count === 1 ? 'row' : 'rows'}`,
    zh: (count: number) => `${formatCount(count)} 行`,
  },
  shards: {
    en: (count: number) => `${count} ${count === 1 ? 'shard' : 'shards'}`,
    zh: (count: number) => `${count} 个分片`,
  },
  full_scan: { en: 'Full scan', zh: '全表扫描' },
  index_scan: { en: 'Index scan', zh: '索引扫描' },
  range: { en: 'Range', zh: '范围扫描' },
  lookup: { en: 'Lookup', zh: '索引查找' },
  filesort: { en: 'filesort', zh: '文件排序' },
  temporary: { en: 'temporary table', zh: '临时表' },
  dependent: { en: 'once per row', zh: '逐行执行' },
  covering: { en: 'covering', zh: '覆盖索引' },
  join_buffer: { en: 'join buffer', zh: '连接缓冲' },
  global_index: { en: 'global index', zh: '全局索引' },
  guessed_rows: { en: 'rows guessed', zh: '行数为估测' },
});

/** A plan as a collapsible tree. Tab moves between the steps that have inputs, and Enter or Space folds one. */
export function planTree(
  plan: Plan,
  changed: ReadonlySet<PlanStep>,
  side: 'before' | 'after',
  onAsk: (operator: string) => void,
): HTMLElement {
  const shares = sharesOfWork(plan);
  const most = Math.max(...shares.values());
  const costliest =
    shares.size > 1 && most > 0 ? [...shares].find(([, share]) => share === most)?.[0] : undefined;

  function node(step: PlanStep): HTMLElement {
    const line = h(
      'span',
      {
        class: `plan-step ${changed.has(step) ? `changed-${side}` : ''}`,
        style: { '--share': `${Math.round((shares.get(step) ?? 0) * 100)}%` },
      },
      changed.has(step) &&
        h(
          'strong',
          { role: 'img', 'aria-label': text.changed, title: text.changed },
          side === 'before' ? '−' : '+',
        ),
      h('span', { title: step.operator }, nameOf(step)),
      step.table !== undefined && h('strong', {}, step.table),
      step.index !== undefined && h('span', { class: 'muted' }, icon('key'), ' ', step.index),
      step.flags.map((flag) => badge(text[flag], flag === 'covering' ? 'good' : 'neutral')),
      step === costliest && badge(text.costliest, 'warn'),
      h('span', { class: 'plan-figures muted number' }, figuresOf(step)),
      h(
        'button',
        { class: 'link plan-ask', onclick: () => onAsk(step.operator) },
        icon('search', text.ask(step.operator)),
      ),
    );
    if (step.children.length === 0) return h('div', { class: 'plan-leaf' }, line);
    const inputs = h('div', { class: 'plan-inputs' }, step.children.map(node));
    return h('details', { open: true }, h('summary', {}, icon('chevron-right'), line), inputs);
  }
  return h('div', { class: 'plan' }, node(plan.root));
}

/** MySQL names a read by its access type, such as `ALL` or `eq_ref`, which tells a newcomer little. */
function nameOf({ kind, operator }: PlanStep): string {
  const reads = kind === 'full_scan' || kind === 'index_scan' || kind === 'range' || kind === 'lookup';
  return reads && /^(?:ALL|[a-z_]+)$/.test(operator) ? text[kind] : operator;
}

function figuresOf({ estimated_rows: rows, shards_touched: shards }: PlanStep): string {
  return [rows !== undefined && text.rows(rows), shards !== undefined && text.shards(shards)]
    .filter(Boolean)
    .join(' · ');
}
