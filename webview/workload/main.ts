import type { Intent, State } from '../../src/extension/workload/protocol.js';
import { formatSpeedup } from '../../src/optimizer/wording.js';
import type { GroupReport, IndexCheck, NeedlessIndex, WorkloadReport } from '../../src/workload/report.js';
import { shapeOf } from '../../src/workload/shape.js';
import { countsLongEnough, duration, percent, servedList, WORDS } from '../../src/workload/words.js';
import { type Child, fill, h } from '../shared/dom.js';
import { connect, local, root } from '../shared/host.js';
import { formatCount, localize } from '../shared/language.js';
import { sqlBlock, sqlDiff } from '../shared/sql.js';
import { heading, numberCell, numberHeading, table } from '../shared/table.js';
import { badge, button, spinner } from '../shared/toolkit.js';
import './workload.css';

const text = localize({
  ...WORDS,
  title: { en: 'Workload', zh: '负载' },
  advise: { en: 'Optimize the workload', zh: '优化整个负载' },
  read: { en: 'Read again', zh: '重新读取' },
  twin: { en: 'Measure on a local twin', zh: '在本地孪生库上测量' },
  rewrite: { en: 'rewrite', zh: '可改写' },
  cancel: { en: 'Cancel', zh: '取消' },
  openSql: { en: 'Open as SQL', zh: '作为 SQL 打开' },
  openCase: { en: 'Show the evidence', zh: '查看证据' },
  migration: { en: 'Open as a migration', zh: '作为迁移脚本打开' },
  before: { en: 'Slowest call', zh: '最慢的一次调用' },
  after: { en: 'Rewritten', zh: '改写后' },
  rows: {
    en: (examined: string, sent: string) => `A call examines ${examined} rows and returns ${sent}.`,
    zh: (examined: string, sent: string) => `每次调用平均检查 ${examined} 行，返回 ${sent} 行。`,
  },
});

const header = h('header');
const doing = h('span');
const controls = h('div', { class: 'row actions', role: 'status' });
const body = h('div');
root.append(header, controls, body);
let wasWorking = false;

/** A progress message changes only its own words, so that it costs no click and no selection. */
const send = connect<State, Intent>(({ report, groupCount, working, error }, changed) => {
  doing.textContent = working;
  if (wasWorking && working !== null && !changed.has('report')) return;
  wasWorking = working !== null;
  const offer = (type: 'read' | 'advise' | 'cancel') =>
    button(text[type], () => send({ type }), {
      id: type,
      appearance: type === 'advise' ? 'primary' : 'secondary',
    });
  fill(
    header,
    h('h1', {}, text.title),
    report && h('p', { class: 'muted' }, report.source),
    report &&
      h('p', {}, text.totals(formatCount(report.calls), formatCount(groupCount), duration(report.total_ms))),
    error && h('p', { class: 'notice bad lines', role: 'alert' }, error),
  );
  fill(
    controls,
    wasWorking ? [offer('cancel'), spinner(), doing] : [report && offer('advise'), offer('read')],
  );
  if (changed.has('report')) fill(body, report && sections(report));
});

function sections(report: WorkloadReport): Child {
  const keyed = report.shard_keys.filter(({ keys }) => keys.length > 0);
  const unused = (countsLongEnough(report) && report.unused_indexes) || [];
  return [
    report.warnings.map((warning) => h('p', { class: 'notice warn' }, warning)),
    report.index_check && section('indexes', text.indexSet, indexSet(report, report.index_check)),
    section(
      'groups',
      text.statements,
      figureTable(
        [text.share, text.total, text.calls, text.mean],
        text.statement,
        report.groups.map(groupRow),
      ),
    ),
    keyed.length > 0 && section('shard-keys', text.shardKeys, shardKeys(keyed)),
    report.duplicate_indexes.length > 0 &&
      section('duplicates', text.duplicates, drops(report.duplicate_indexes)),
    unused.length > 0 &&
      section('unused', text.unused, [
        h('p', {}, text.unusedSince(duration(1000 * (report.uptime_seconds ?? 0)))),
        drops(unused),
      ]),
  ];
}

function section(id: string, title: string, content: Child): HTMLElement {
  return h('section', { id }, h('h2', {}, title), content);
}

function figureTable(numbers: readonly string[], last: string, rows: Child): HTMLElement {
  return table([numbers.map(numberHeading), heading(last, 'wide')], rows);
}

const shareCell = (share: number) =>
  h('td', { class: 'number share', style: { '--share': percent(share) } }, percent(share));

function groupRow(group: GroupReport): HTMLElement {
  const { rank, calls, total_ms, sample_sql, alone } = group;
  const rewritten = alone && alone.optimized_sql !== sample_sql;
  const details: HTMLDetailsElement = h(
    'details',
    { open: local.get(`open-${rank}`, false), ontoggle: () => local.set(`open-${rank}`, details.open) },
    h(
      'summary',
      { id: `group-${rank}` },
      `#${rank} `,
      alone?.verdict === 'approved' && [badge(formatSpeedup(alone.speedup ?? 1), 'good'), ' '],
      alone?.verdict !== 'approved' && rewritten && [badge(text.rewrite, 'info'), ' '],
      h('code', {}, shapeOf(sample_sql)),
    ),
    h('p', {}, text.rows(formatCount(group.rows_examined / calls), formatCount(group.rows_sent / calls))),
    h('p', {}, alone?.summary ?? group.skipped),
    rewritten ? sqlDiff(sample_sql, alone.optimized_sql, text) : sqlBlock(sample_sql),
    h(
      'div',
      { class: 'row' },
      button(text.openSql, () => send({ type: 'openSql', rank })),
      alone?.case_id && button(text.openCase, () => send({ type: 'openCase', rank })),
    ),
  );
  const figures = [duration(total_ms), formatCount(calls), duration(total_ms / calls)];
  return h('tr', {}, shareCell(group.share), figures.map(numberCell), h('td', { class: 'wide' }, details));
}

function indexSet({ indexes, left_out }: WorkloadReport, check: IndexCheck): Child {
  return [
    h('p', {}, indexes.length > 0 ? text.checked(check) : text.noIndex),
    indexes.map(({ ddl, saves_share, serves, write_cost, may_slow }) =>
      h(
        'div',
        { class: 'card' },
        sqlBlock(ddl),
        text.saves(percent(saves_share), servedList(serves, text.onceRewritten)),
        ' ',
        h('span', { class: 'muted' }, write_cost),
        may_slow.length > 0 && h('p', { class: 'notice warn' }, text.maySlow(may_slow)),
      ),
    ),
    indexes.length > 0 &&
      h(
        'div',
        { class: 'row actions' },
        button(text.migration, () => send({ type: 'migration' }), { icon: 'new-file' }),
        check.method === 'estimated' && button(text.twin, () => send({ type: 'twin' }), { icon: 'beaker' }),
      ),
    left_out.length > 0 &&
      h(
        'details',
        { open: indexes.length === 0 },
        h('summary', {}, text.leftOut),
        left_out.map((each) => [sqlBlock(each.ddl), h('p', {}, text.why(each))]),
      ),
  ];
}

function shardKeys(tables: WorkloadReport['shard_keys']): Child {
  return tables.map(({ table: name, keys }) =>
    figureTable(
      [text.calls, text.time],
      name,
      keys.map(({ columns, current, calls_share, time_share }) =>
        h(
          'tr',
          {},
          shareCell(calls_share),
          shareCell(time_share),
          h('td', {}, columns.join(', '), ' ', current && badge(text.current, 'info')),
        ),
      ),
    ),
  );
}

function drops(indexes: readonly NeedlessIndex[]): HTMLElement {
  const lines = indexes.map(
    ({ drop_ddl, covered_by }) => `${drop_ddl};${covered_by ? ` -- ${text.coveredBy(covered_by)}` : ''}`,
  );
  return sqlBlock(lines.join('\n'));
}
