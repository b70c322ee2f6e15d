import { dirname, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { uniqBy } from 'es-toolkit';
import { findConfirmedKeys } from '../database/shard-keys-file.js';
import type { Context } from '../facts/facts.js';
import { evidenceFromFiles } from '../optimizer/evidence/from-files.js';
import type { NamedText, OptimizeRequest } from '../optimizer/request.js';
import type { Finding } from '../rules/findings.js';
import { workOfFile } from '../sql/file.js';
import type { ScriptStatement } from '../sql/script.js';
import { SqlError } from '../sql/sql-error.js';
import { UserError } from '../support/errors.js';
import { groupsOf } from '../support/groups.js';
import type { Language, Localized } from '../support/language.js';
import { checkStatement, factsOf, placedIn } from './check-statement.js';
import { definitionsIn, type Definition } from './file-definitions.js';
import { readProjectFiles } from './project-files.js';
import { gather } from './project-schema.js';

interface CheckRequest extends Pick<OptimizeRequest, 'engine' | 'shardRules'> {
  /** Files or folders, as are `schemaPaths`. */
  readonly paths: readonly string[];
  readonly schemaPaths: readonly string[];
  readonly encoding?: string | undefined;
  readonly language: Language;
}

export interface CheckFinding {
  readonly file: string;
  /** Lines and columns count from 1. The end is just past the last character. */
  readonly line: number;
  readonly column: number;
  readonly end_line: number;
  readonly end_column: number;
  readonly rule: string;
  readonly level: 'error' | 'warning';
  readonly message: string;
  readonly fixed_sql?: string | undefined;
}

export interface CheckReport {
  files: number;
  statements: number;
  readonly findings: CheckFinding[];
  readonly skipped: { file: string; line: number; reason: string }[];
  readonly warnings: string[];
}

const FAULTS = ['unreadable', 'unknown-name'];

export async function checkFiles(request: CheckRequest, signal?: AbortSignal): Promise<CheckReport> {
  const files = await readProjectFiles(request.paths, '**/*.{sql,xml}', request.encoding);
  if (files.length === 0) throw new UserError('There is no .sql file or mapper to check.');
  const schemas = await readProjectFiles(request.schemaPaths, '**/*.{sql,ddl}', request.encoding);
  const definitionsOf = ({ name, text }: NamedText) => definitionsIn(resolve(name), text);
  const shared = (schemas.length > 0 ? schemas : files).flatMap(definitionsOf);
  const report: CheckReport = { files: 0, statements: 0, findings: [], skipped: [], warnings: [] };

  async function contextFor(path: string, own: readonly Definition[]): Promise<Context> {
    const { sources, ambiguous } = gather(
      path,
      own,
      shared.filter(({ name }) => name !== path),
    );
    const confirmedKeys = await findConfirmedKeys(dirname(path));
    const { context, warnings } = evidenceFromFiles({
      ...request,
      statements: [],
      schemas: sources,
      confirmedKeys,
    });
    const clashes = ambiguous.map(
      ({ table, paths }) => `${table} is left out, as ${paths.join(' and ')} define it differently.`,
    );
    report.warnings.push(...[...warnings, ...clashes].filter((each) => !report.warnings.includes(each)));
    return context;
  }

  // Files with no DDL of their own see the same schema as their neighbours.
  const contexts = new Map<string, Context>();
  let hasTables = false;
  for (const file of files) {
    const statements = workOfFile(file.text);
    if (statements.length === 0) continue;
    const [path, own] = [resolve(file.name), definitionsOf(file)];
    const context = (own.length === 0 && contexts.get(dirname(path))) || (await contextFor(path, own));
    if (own.length === 0) contexts.set(dirname(path), context);
    hasTables ||= context.catalog.relations.length > 0;
    report.files++;
    await checkFile(file, statements, context, report, { language: request.language, signal });
  }
  if (!hasTables && report.skipped.length > 0)
    report.warnings.push('No table is defined, so only the syntax was checked. Name the DDL as the schema.');
  return report;
}

async function checkFile(
  { name: file, text }: NamedText,
  statements: readonly ScriptStatement[],
  context: Context,
  report: CheckReport,
  { language, signal }: { language: Language; signal: AbortSignal | undefined },
): Promise<void> {
  const positionOf = positionsIn(text);
  // A dynamic mapper statement has several forms, which repeat each other's findings.
  for (const forms of groupsOf(statements, ({ start }) => start)) {
    await nextTurn();
    signal?.throwIfAborted();
    report.statements++;
    const outcomes = forms.map((form) => ({ form, outcome: outcomeOf(form, context) }));
    const [first] = outcomes;
    if (first && 'reason' in first.outcome)
      report.skipped.push({ file, line: first.form.line, reason: first.outcome.reason[language] });
    const found = outcomes.flatMap(({ form, outcome }) =>
      'reason' in outcome ? [] : placedIn(text, form, outcome),
    );
    for (const { rule, summary, span, fixed } of uniqBy(
      found,
      (each) => `${each.span.start} ${each.rule} ${each.summary.en}`,
    )) {
      const [[line, column], [end_line, end_column]] = [positionOf(span.start), positionOf(span.end)];
      const level = FAULTS.includes(rule) ? 'error' : 'warning';
      const place = { file, line, column, end_line, end_column };
      report.findings.push({ ...place, rule, level, message: summary[language], fixed_sql: fixed });
    }
  }
}

/** A statement's findings, or why it was not checked. */
function outcomeOf(statement: ScriptStatement, context: Context): Finding[] | { reason: Localized } {
  const fault = (rule: string, { localized, offset }: { localized: Localized; offset: number }) => {
    const start = Math.min(offset, statement.text.length - 1);
    return { rule, summary: localized, span: { start, end: start + 1 } };
  };
  try {
    const facts = factsOf(statement, context);
    const unknown = facts.problems.find(({ kind }) => kind === 'unknown_table');
    if (unknown) return { reason: unknown.localized };
    return [...facts.problems.map((problem) => fault('unknown-name', problem)), ...checkStatement(facts)];
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    // The application completes such text, so it is not at fault.
    return /\$\{|<include /.test(statement.text) ? { reason: error.localized } : [fault('unreadable', error)];
  }
}

/** Gives the line and column of an offset. */
function positionsIn(text: string): (offset: number) => [line: number, column: number] {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  let line = 0;
  return (offset) => {
    while (starts[line]! > offset) line--;
    while ((starts[line + 1] ?? Infinity) <= offset) line++;
    return [line + 1, offset - starts[line]! + 1];
  };
}
