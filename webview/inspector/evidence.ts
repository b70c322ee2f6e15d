import type { ShardEvidence } from '../../src/catalog/shard-evidence.js';
import { shardsTouchedBy } from '../../src/engines/plan-steps.js';
import type { PlanStep } from '../../src/engines/plan.js';
import { changedSteps } from '../../src/extension/inspector/plan-diff.js';
import type { Send } from '../../src/extension/inspector/protocol.js';
import type { Report } from '../../src/optimizer/report.js';
import { RISK_WORDS } from '../../src/optimizer/wording.js';
import { type Child, h, icon } from '../shared/dom.js';
import { formatCount, language, localize } from '../shared/language.js';
import { sqlBlock } from '../shared/sql.js';
import { heading, table } from '../shared/table.js';
import { badge } from '../shared/toolkit.js';
import { bullets, fact } from './looks.js';
import { planTree } from './plan-tree.js';
import { shardMap } from './shard-map.js';

const text = localize({
  before: { en: 'Before', zh: '优化前' },
  after: { en: 'After', zh: '优化后' },
  noPlan: {
    en: 'There is no plan. Connect to a database, or paste an EXPLAIN.',
    zh: '没有执行计划。请连接数据库，或粘贴 EXPLAIN。',
  },
  examined: { en: (rows: string) => `${rows} rows examined`, zh: (rows: string) => `扫描 ${rows} 行` },
  touched: {
    en: (count: number) => `${count} ${count === 1 ? 'shard' : 'shards'} touched`,
    zh: (count: number) => `访问 ${count} 个分片`,
  },
  pulled: {
    en: (rows: string, statements: string) => `${rows} rows pulled by ${statements} statements`,
    zh: (rows: string, statements: string) => `${statements} 条语句取回 ${rows} 行`,
  },
  evidence: { en: 'Shard evidence', zh: '分片信息' },
  table: { en: 'Table', zh: '表' },
  key: { en: 'Shard key', zh: '分片键' },
  source: { en: 'Known from', zh: '来源' },
  indexes: { en: 'Indexes', zh: '索引' },
  ddl_explicit: { en: 'the DDL', zh: 'DDL' },
  inferred_from_partition: { en: 'its partitioning', zh: '分区定义' },
  dba_confirmed: { en: 'your confirmation', zh: '人工确认' },
  no_shard_key: { en: 'the DDL: no shard key', zh: 'DDL：无分片键' },
  broadcast: { en: 'broadcast table', zh: '广播表' },
  missing: { en: 'missing', zh: '缺失' },
  local: { en: 'local', zh: '本地' },
  global: { en: 'global', zh: '全局' },
  local_unknown: { en: 'scope unknown', zh: '范围未知' },
  operators: { en: 'Plan operators', zh: '计划算子' },
  missingInfo: { en: 'Missing', zh: '缺失的信息' },
  routing: { en: 'Routing', zh: '路由' },
  rewrites: { en: 'Rewrite advisor', zh: '改写顾问' },
  indexAdvisor: { en: 'Index advisor', zh: '索引顾问' },
  ran: { en: 'ran', zh: '已运行' },
  skipped: { en: 'not needed', zh: '无需运行' },
  matched: { en: 'Matched rules', zh: '匹配的规则' },
  noRules: { en: 'No rule matched.', zh: '没有匹配的规则。' },
  applied: { en: 'applied', zh: '已应用' },
  noRisk: { en: 'None found.', zh: '未发现风险。' },
});

const SIDES = ['before', 'after'] as const;

export function plans(report: Report, send: Send): Child {
  const [before, after] = [report.before.plan, report.chosen ? report.after.plan : undefined];
  const bottleneck = report.performance_bottleneck && fact('flame', report.performance_bottleneck);
  if (!before) return [bottleneck, h('p', { class: 'muted' }, text.noPlan)];
  const changed = after ? changedSteps(before, after) : new Set<PlanStep>();
  const side = (name: (typeof SIDES)[number]) => {
    const plan = name === 'before' ? before : after;
    if (!plan) return false;
    const { rows_examined: rows, shard_traffic: traffic } = report[name];
    const shards = traffic?.shards_touched ?? shardsTouchedBy(plan);
    const figures = [
      rows !== undefined && text.examined(formatCount(rows)),
      shards !== undefined && text.touched(shards),
      traffic && text.pulled(formatCount(traffic.rows_pulled), formatCount(traffic.remote_statements)),
    ];
    return h(
      'div',
      { id: `plan-${name}` },
      h(
        'div',
        { class: 'row' },
        after && h('h3', {}, text[name]),
        h('span', { class: 'muted' }, figures.filter(Boolean).join(' · ')),
      ),
      planTree(plan, changed, name, (operator) => send({ type: 'askOperator', operator })),
    );
  };
  return [bottleneck, h('div', { class: 'pair narrow' }, SIDES.map(side))];
}

export function shards(report: Report): Child {
  const { tables, operators, missing_info } = report.distributed_context;
  const differs = JSON.stringify(report.before.shard_routing) !== JSON.stringify(report.after.shard_routing);
  const both = differs && report.after.shard_routing !== undefined;
  const side = (name: (typeof SIDES)[number]) => {
    const routing = report[name].shard_routing;
    return (
      routing &&
      (both || name === 'before') &&
      h('div', { id: `shards-${name}` }, both && h('h3', {}, text[name]), shardMap(routing))
    );
  };
  const row = ({
    table: name,
    shard_keys,
    shard_key_source: source,
    distribution_marker,
    indexes,
  }: ShardEvidence & { table: string }) =>
    h(
      'tr',
      {},
      h('td', {}, name),
      h('td', {}, shard_keys.join(', ') || (distribution_marker ?? '–')),
      h('td', { title: source }, source === 'missing' ? badge(text.missing, 'warn') : text[source]),
      h(
        'td',
        {},
        indexes.map(({ name, index_scope }) =>
          h('div', {}, name, ' ', h('span', { class: 'muted' }, text[index_scope])),
        ),
      ),
    );
  const headings = [text.table, text.key, text.source, text.indexes].map((label) => heading(label));
  const named = (label: string, names: readonly string[]) =>
    names.length > 0 && h('p', {}, h('span', { class: 'muted' }, `${label}: `), names.join(', '));
  return [
    h('div', { class: 'pair narrow' }, SIDES.map(side)),
    h('h2', {}, text.evidence),
    table(headings, tables.map(row)),
    named(text.operators, operators),
    named(text.missingInfo, missing_info),
  ];
}

export function routingAndRules({ routing, matched_rule_entries: entries, applied_rules }: Report): Child {
  const advisor = (name: string, ran: boolean) =>
    badge(`${name}: ${ran ? text.ran : text.skipped}`, ran ? 'info' : 'neutral');
  const entry = (section: string) => {
    const [title = '', ...lines] = section.trim().split('\n');
    const id = title.replace(/^#+\s*/, '');
    // Fenced blocks are the odd parts. Nothing else of the Markdown is interpreted.
    const parts = lines
      .join('\n')
      .split(/^```\w*$/m)
      .map((part) => part.trim());
    return h(
      'details',
      { class: 'card' },
      h(
        'summary',
        {},
        icon('chevron-right'),
        h(
          'span',
          { class: 'row' },
          h('strong', {}, id),
          applied_rules.includes(id) && badge(text.applied, 'good'),
        ),
      ),
      parts.map((part, at) => part && (at % 2 === 1 ? sqlBlock(part) : h('p', { class: 'lines' }, part))),
    );
  };
  return [
    h('h2', {}, text.routing),
    h(
      'div',
      { class: 'row' },
      advisor(text.rewrites, routing.needs_dml_rewrite),
      advisor(text.indexAdvisor, routing.needs_index_evidence),
    ),
    h('p', {}, routing.reason),
    h('h2', {}, text.matched),
    entries.length > 0 ? entries.map(entry) : h('p', { class: 'muted' }, text.noRules),
  ];
}

export function risks({ risk_assessment }: Report): Child {
  return (['dml', 'index', 'generation'] as const).map((source) => [
    h('h2', {}, RISK_WORDS[source][language]),
    bullets(risk_assessment[source]) || h('p', { class: 'muted' }, text.noRisk),
  ]);
}
