import colors from 'picocolors';
import type { ResultTable } from '../gate/counterexample/outcome.js';
import type { Verification } from '../gate/counterexample/verify.js';
import { inColumns } from './columns.js';

const MOST_ROWS = 20;

export function verificationText(verification: Verification, names: readonly [string, string]): string {
  const { result, trials, trialsWithRows, reason, counterexample, warnings } = verification;
  const tried = `${trials} generated ${trials === 1 ? 'database' : 'databases'}, ${trialsWithRows} of which gave rows`;
  const lines = warnings.map((warning) => colors.yellow(warning));
  if (result === 'no_difference_found')
    lines.push(`${colors.green('No difference found')} on ${tried}. That is evidence, not proof.`);
  else if (!counterexample)
    lines.push(`${colors.yellow('Undecided.')} ${reason?.en}${trials > 0 ? ` Tried ${tried}.` : ''}`);
  else {
    const { witness, parameters = {}, original, candidate } = counterexample;
    lines.push(
      `${colors.red('Different.')} ${reason?.en}`,
      '',
      ...(witness.length > 0 ? witness.map((statement) => `${statement};`) : ['-- All tables are empty.']),
      ...Object.entries(parameters).map(([name, value]) => `-- Placeholder ${name} is ${value}.`),
      ...[original, candidate].flatMap((table, at) => ['', colors.bold(names[at]), ...tableLines(table)]),
    );
  }
  return lines.join('\n');
}

function tableLines({ columns, rows, error }: ResultTable): string[] {
  if (error) return [`  ${error}`];
  if (rows.length === 0) return ['  No rows.'];
  // Quotes show the spaces that a difference may hang on.
  const shown = (cell: string | null) =>
    cell === null ? 'NULL' : /^$|^\s|\s$|^NULL$/.test(cell) ? JSON.stringify(cell) : cell;
  const grid = [columns, ...rows.slice(0, MOST_ROWS).map((row) => row.map(shown))];
  const lines = inColumns(grid).map((line) => `  ${line}`);
  return rows.length > MOST_ROWS ? [...lines, `  … ${rows.length} rows in all`] : lines;
}
