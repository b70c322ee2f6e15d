import type { Plan, PlanStep } from '../../engines/plan.js';
import { fenced } from '../../support/fenced.js';
import type { Attempt, Brief } from '../contracts.js';
import { firstOf, oneLine, roughly, titled, type Section } from './compose.js';

const MOST_ATTEMPTS = 6;
const LONGEST_REASON = 300;
const MOST_WITNESS_LINES = 12;

export function planSection({ plan, baseline, round }: Brief): Section {
  const timing = baseline ? timingLine(baseline, round) : [];
  if (!plan) return [titled('Plan', ['No plan is available.', ...timing])];
  return [4, 16, 60].map((most) =>
    titled('Plan (rows are estimates per run of a step)', [...planLines(plan, most), ...timing]),
  );
}

function timingLine({ ms, timed_out, rows, rows_examined }: NonNullable<Brief['baseline']>, round: number) {
  if (ms === null) return [];
  const facts = [
    `${timed_out ? 'stopped after ' : ''}${roughly(ms)} ms`,
    rows_examined !== undefined && `${roughly(rows_examined)} rows examined`,
    rows !== undefined && `${roughly(rows)} in the result`,
  ];
  return [`Measured${round > 1 ? ' before any change' : ''}: ${facts.filter(Boolean).join(', ')}.`];
}

function planLines({ root }: Plan, most: number): string[] {
  const lines = (step: PlanStep, depth: number): string[] => [
    ' '.repeat(depth) + stepLine(step),
    ...step.children.flatMap((child) => lines(child, depth + 1)),
  ];
  return firstOf(lines(root, 0), most);
}

function stepLine({ operator, table, index, estimated_rows, shards_touched, flags }: PlanStep): string {
  const parts = [
    operator,
    table,
    index && `via ${index}`,
    estimated_rows !== undefined && `rows=${roughly(estimated_rows)}`,
    shards_touched !== undefined && `shards=${shards_touched}`,
    flags.length > 0 && `[${flags.join(', ')}]`,
  ];
  return oneLine(parts.filter(Boolean).join(' '));
}

/** What the gate rejected comes first, latest first: it is what the model must not do again. */
export function attemptsSection(attempts: readonly Attempt[], input: string): Section {
  const weight = ({ verdict }: Attempt) =>
    verdict === undefined ? 0 : verdict === 'functional_risk' ? 2 : 1;
  const ranked = attempts
    .toReversed()
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MOST_ATTEMPTS);
  const section = (count: number, detailed: number) =>
    titled(
      'Already tried (do not repeat these)',
      ranked.slice(0, count).flatMap((attempt, at) => describe(attempt, input, at < detailed)),
    );
  return ['', ...ranked.flatMap((_, at) => [section(at + 1, at), section(at + 1, at + 1)])];
}

function describe(attempt: Attempt, input: string, detailed: boolean): string[] {
  const { sql, create_index_ddl, witness, plan } = attempt;
  const unchanged = sql === input;
  const witnessLines = witness?.split('\n') ?? [];
  return [
    `- ${unchanged ? 'The statement as it is' : 'A rewrite'}${create_index_ddl.length > 0 ? ', with new indexes' : ''}: ${outcomeOf(attempt)}`,
    fenced([...create_index_ddl, ...(unchanged ? [] : [sql])].join(';\n')),
    ...(detailed && witness
      ? [
          'Its result differs when the tables hold only these generated rows:',
          fenced(firstOf(witnessLines, MOST_WITNESS_LINES).join('\n')),
        ]
      : []),
    ...(detailed && plan && !witness && !unchanged ? ['Its plan:', ...planLines(plan, 12)] : []),
  ].filter((line) => line !== fenced(''));
}

export function outcomeOf({ verdict, speedup, reason }: Attempt): string {
  if (verdict === undefined) return 'being tested already.';
  const facts = [`${verdict}.`, speedup !== undefined && `${roughly(speedup)}x the original's speed.`];
  return oneLine([...facts, reason?.slice(0, LONGEST_REASON)].filter(Boolean).join(' '));
}
