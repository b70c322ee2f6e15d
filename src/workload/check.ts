import { readFile, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { glob } from 'tinyglobby';
import { findConfirmedKeys } from '../database/shard-keys-file.js';
import type { Context } from '../facts/facts.js';
import { evidenceFromFiles } from '../optimizer/evidence/from-files.js';
import type { NamedText, OptimizeRequest } from '../optimizer/request.js';
import type { Finding } from '../rules/findings.js';
import { workOfFile } from '../sql/file.js';
import type { ScriptStatement } from '../sql/script.js';
import { SqlError } from '../sql/sql-error.js';
import { UserError } from '../support/errors.js';
import type { Language } from '../support/language.js';
import { readTextFile } from '../support/text-file.js';
import { checkStatement, factsOf, placedIn } from './check-statement.js';
import { definitionsIn, type Definition } from './file-definitions.js';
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

const NOT_SOURCES = '**/{node_modules,vendor,target}/**';
const FAULTS = ['unreadable', 'unknown-name'];

export async function checkFiles(request: CheckRequest, signal?: AbortSignal): Promise<CheckReport> {
  const files = await readFiles(request.paths, '**/*.{sql,xml}', request.encoding);
  if (files.length === 0) throw new UserError('There is no .sql file or mapper to check.');
  const schemas = await readFiles(request.schemaPaths, '**/*.sql', request.encoding);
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
  for (const file of files) {
    const statements = workOfFile(file.text);
    if (statements.length === 0) continue;
    const [path, own] = [resolve(file.name), definitionsOf(file)];
    const context = (own.length === 0 && contexts.get(dirname(path))) || (await contextFor(path, own));
    if (own.length === 0) contexts.set(dirname(path), context);
    report.files++;
    const positionOf = positionsIn(file.text);
    // The forms of a dynamic mapper statement repeat each other's findings.
    const seen = new Set<string>();
    for (const statement of statements) {
      await nextTurn();
      signal?.throwIfAborted();
      const outcome = outcomeOf(statement, context);
      const isNew = seen.size < seen.add(String(statement.start)).size;
      if (isNew) report.statements++;
      if (typeof outcome === 'string') {
        if (isNew) report.skipped.push({ file: file.name, line: statement.line, reason: outcome });
        continue;
      }
      for (const { rule, summary, span, fixed } of placedIn(file.text, statement, outcome)) {
        if (seen.size === seen.add(`${span.start} ${rule} ${summary.en}`).size) continue;
        const [[line, column], [end_line, end_column]] = [positionOf(span.start), positionOf(span.end)];
        const level = FAULTS.includes(rule) ? 'error' : 'warning';
        const message = summary[request.language];
        report.findings.push({
          file: file.name,
          line,
          column,
          end_line,
          end_column,
          rule,
          level,
          message,
          fixed_sql: fixed,
        });
      }
    }
  }
  return report;
}

/** A statement's findings, or why it was not checked. */
function outcomeOf(statement: ScriptStatement, context: Context): Finding[] | string {
  const fault = (rule: string, { message, offset }: { message: string; offset: number }) => {
    const start = Math.min(offset, statement.text.length - 1);
    return { rule, summary: { en: message, zh: message }, span: { start, end: start + 1 } };
  };
  try {
    const facts = factsOf(statement, context);
    const unknown = facts.problems.find(({ kind }) => kind === 'unknown_table');
    return (
      unknown?.message ?? [
        ...facts.problems.map((problem) => fault('unknown-name', problem)),
        ...checkStatement(facts),
      ]
    );
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    // The application completes such text, so it is not at fault.
    return /\$\{|<include /.test(statement.text) ? error.message : [fault('unreadable', error)];
  }
}

async function readFiles(paths: readonly string[], pattern: string, encoding?: string): Promise<NamedText[]> {
  const files = new Map<string, NamedText>();
  for (const path of paths) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
    const found =
      isFolder && (await glob(pattern, { cwd: path, ignore: NOT_SOURCES, caseSensitiveMatch: false }));
    const inOrder = new Intl.Collator('en', { numeric: true });
    for (const name of found
      ? found.sort((a, b) => inOrder.compare(a, b)).map((each) => join(path, each))
      : [path]) {
      // A project's other XML may be in any encoding.
      if (found && /\.xml$/i.test(name) && !/<\0?m\0?a\0?p\0?p\0?e\0?r/.test(await readFile(name, 'latin1')))
        continue;
      files.set(resolve(name), { name, text: await readTextFile(name, encoding) });
    }
  }
  return [...files.values()];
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
