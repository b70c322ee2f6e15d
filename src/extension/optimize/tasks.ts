import { join } from 'node:path';
import * as z from 'zod';
import { findConfirmedKeys } from '../../database/shard-keys-file.js';
import { caseFolder } from '../../optimizer/cases.js';
import { optimize } from '../../optimizer/optimize.js';
import type { Report } from '../../optimizer/report.js';
import type { OptimizeRequest, Progress } from '../../optimizer/request.js';
import { tableContextSchema } from '../../optimizer/table-context.js';
import { DEFAULT_MODE, sqlModeOf } from '../../sql/mode.js';
import { parseStatement } from '../../sql/parse.js';
import { placeholderNames } from '../../sql/placeholders.js';
import { SqlError } from '../../sql/sql-error.js';
import { UserError } from '../../support/errors.js';
import { writeStored } from '../../support/stored-json.js';
import type { Statement } from '../statements/statement.js';
import type { Job } from '../worker/job.js';
import { type Case, EDITOR_FILE } from './case.js';

const CONTEXT_CHARACTERS = 40;
const NOT_A_CONTEXT = { en: 'This is not a table_ctx.json: ', zh: '这不是有效的 table_ctx.json：' };

/** Loads what a run on a server would otherwise load after the click. */
export async function warmUp(): Promise<void> {
  await Promise.all([
    import('../../optimizer/evidence/from-server.js'),
    import('../../optimizer/search/lab.js'),
  ]);
}

interface Input {
  readonly request: OptimizeRequest;
  /** The folder whose confirmed shard keys apply. */
  readonly folder?: string;
  /** A pasted plan, or a `table_ctx.json`. */
  readonly evidence?: string;
}

export async function run(
  { request, folder, evidence }: Input,
  { signal, progress, host }: Job<Progress, { shouldContinue: (report: Report) => Promise<boolean> }>,
): Promise<Report[]> {
  const confirmedKeys = folder === undefined ? undefined : await findConfirmedKeys(folder);
  return optimize(
    { ...request, confirmedKeys, ...(evidence !== undefined && readEvidence(evidence, request)) },
    { signal, onProgress: progress, shouldContinue: (report) => host.shouldContinue(report) },
  );
}

function readEvidence(
  text: string,
  { language = 'en' }: OptimizeRequest,
): Pick<OptimizeRequest, 'pastedPlan' | 'tableContext'> {
  if (!/^\s*\{[^]*"ddl"\s*:/.test(text)) return { pastedPlan: text };
  try {
    return { tableContext: tableContextSchema.parse(JSON.parse(text)) };
  } catch (error) {
    throw new UserError(
      `${NOT_A_CONTEXT[language]}${error instanceof z.ZodError ? z.prettifyError(error) : String(error)}`,
    );
  }
}

export async function keep(cases: readonly Pick<Case, 'id' | 'origin' | 'steps'>[]): Promise<void> {
  for (const { id, origin, steps } of cases) {
    if (id) await writeStored(join(caseFolder(id), EDITOR_FILE), { origin, steps });
  }
}

/** Each statement's placeholders, with the text that leads up to each. One that cannot be read has none. */
export function placeholdersOf(statements: readonly Statement[]): { name: string; context: string }[][] {
  return statements.map(({ text, sqlMode }) => {
    try {
      const statement = parseStatement(text, sqlMode === undefined ? DEFAULT_MODE : sqlModeOf(sqlMode));
      const names = placeholderNames(statement);
      return statement.placeholders.flatMap(({ token }, position) => {
        const name = names[position]!;
        const context = text
          .slice(Math.max(0, token.start - CONTEXT_CHARACTERS), token.end)
          .replace(/^\S*|\s+/g, ' ');
        return names.indexOf(name) === position ? { name, context: context.trim() } : [];
      });
    } catch (error) {
      if (error instanceof SqlError) return [];
      throw error;
    }
  });
}
