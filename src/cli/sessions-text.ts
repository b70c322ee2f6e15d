import { sumBy } from 'es-toolkit';
import colors from 'picocolors';
import { promptTokens } from '../models/model.js';
import { type Call, contextTotalOf } from '../sessions/model.js';
import type { ReportedSession, SessionsReport } from '../sessions/report.js';
import { inColumns } from './columns.js';

const SESSION_HEADINGS = [
  'Session',
  'Calls',
  'Peak prompt',
  'Peak context',
  'All prompts',
  'Output',
  'Compactions',
  'Cost',
  'Title',
];
const CALL_HEADINGS = ['Call', 'Input', 'Cache read', 'Cache write', 'Output', 'Prompt', 'Context', 'Notes'];

const numbers = new Intl.NumberFormat('en');
const count = (value: number) => numbers.format(value);

export function sessionsText({ sessions, skipped_rows, unreadable, over_budget }: SessionsReport): string {
  const notes = [
    ...sessions.flatMap(notesOf),
    ...over_budget.map(
      ({ session_id, measure, actual, allowed }) =>
        `${session_id}  ${colors.red('over budget')}: ${measure} is ${count(actual)}, more than ${count(allowed)}.`,
    ),
    ...unreadable,
    ...(skipped_rows > 0 ? [`Damaged rows or files skipped: ${count(skipped_rows)}.`] : []),
  ];
  const calls = sessions[0]?.calls ?? [];
  const blocks = [
    sessions.length > 0 ? table(SESSION_HEADINGS, sessionRows(sessions)) : 'The log holds no sessions.',
    calls.length > 0 && table(CALL_HEADINGS, calls.map(callRow)),
    notes.join('\n'),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

function sessionRows(sessions: readonly ReportedSession[]): string[][] {
  const depths = new Map<string | null, number>();
  const totals = treeTotals(sessions);
  return sessions.map((session) => {
    const depth = (depths.get(session.parent_id) ?? -1) + 1;
    depths.set(session.id, depth);
    const {
      api_calls,
      peak_effective,
      peak_context_total,
      sum_effective,
      output,
      compactions,
      agent,
      title,
    } = session;
    return [
      '  '.repeat(depth) + session.id,
      ...[api_calls, peak_effective, peak_context_total, sum_effective, output, compactions].map(count),
      session.cost > 0 ? `$${session.cost.toFixed(4)}` : '-',
      [title, agent && agent !== title && `(${agent})`, totals.get(session.id)].filter(Boolean).join(' '),
    ];
  });
}

/** A row has a session's own figures, which are all zero for a run that only starts sub-agents. */
function treeTotals(sessions: readonly ReportedSession[]): Map<string, string> {
  const trees: ReportedSession[][] = [];
  const listed = new Set(sessions.map(({ id }) => id));
  for (const session of sessions) {
    if (session.parent_id !== null && listed.has(session.parent_id)) trees.at(-1)?.push(session);
    else trees.push([session]);
  }
  return new Map(
    trees
      .filter((tree) => tree.length > 1)
      .map((tree) => {
        const calls = sumBy(tree, ({ api_calls }) => api_calls);
        const tokens = sumBy(tree, ({ sum_effective, output }) => sum_effective + output);
        return [tree[0]!.id, colors.dim(`[with sub-agents: calls ${count(calls)}, tokens ${count(tokens)}]`)];
      }),
  );
}

function callRow({ usage, kind, ending, inherited, tools }: Call, index: number): string[] {
  const figures = usage
    ? [
        usage.input,
        usage.cache_read,
        usage.cache_write,
        usage.output,
        promptTokens(usage),
        contextTotalOf(usage),
      ].map(count)
    : Array<string>(6).fill('-');
  const notes = [
    kind !== 'call' && kind,
    ending !== 'finished' && ending,
    inherited && 'inherited',
    ...tools.map(({ name }) => name),
  ];
  return [String(index + 1), ...figures, notes.filter(Boolean).join(', ')];
}

function notesOf({ id, findings, waiting_on = [], orphan }: ReportedSession): string[] {
  if (!findings) return [];
  return [
    ...findings.map(({ kind, call, message }) => `${id}  ${colors.yellow(kind)} at call ${call}: ${message}`),
    ...waiting_on.map((child) => `${id}  is waiting on ${child}.`),
    ...(orphan ? [`${id}  is an orphan: it never finished, and its task was started again.`] : []),
  ];
}

/** The first and last columns are text, and those between them numbers. */
function table(headings: readonly string[], rows: readonly string[][]): string {
  const last = headings.length - 1;
  const cells = [headings, ...rows].map((row) => row.with(last, row[last]!.replace(/\s+/g, ' ')));
  const [heading, ...lines] = inColumns(cells, (column) => column > 0 && column < last);
  return [colors.bold(heading), ...lines].join('\n');
}
