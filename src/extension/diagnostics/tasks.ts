import { setImmediate as nextTurn } from 'node:timers/promises';
import { findConfirmedKeys } from '../../database/shard-keys-file.js';
import type { Context } from '../../facts/facts.js';
import { evidenceFromFiles } from '../../optimizer/evidence/from-files.js';
import type { OptimizeRequest } from '../../optimizer/request.js';
import type { Finding } from '../../rules/findings.js';
import type { TextEdit } from '../../sql/edits.js';
import { fileEdit } from '../../sql/file.js';
import type { ScriptStatement } from '../../sql/script.js';
import { SqlError } from '../../sql/sql-error.js';
import { checkStatement, factsOf, placedIn } from '../../workload/check-statement.js';
import type { LineRange } from '../statements/documents.js';
import { workOnLines } from '../statements/script.js';
import type { Job } from '../worker/job.js';

/** A finding placed in its file. */
export interface Problem extends Omit<Finding, 'fixed'> {
  readonly fix?: TextEdit;
  /** Where its statement starts. */
  readonly statement: number;
}

interface Input {
  readonly text: string;
  readonly lines: readonly LineRange[];
  readonly folder?: string;
  readonly schema: Pick<OptimizeRequest, 'schemas' | 'shardRules' | 'engine'>;
}

const MOST_REMEMBERED = 5000;

/** A keystroke changes one statement, so the others' findings are kept for as long as the schema stays the same. */
let known: { schema: string; context: Context; findings: Map<string, Finding[]> } | undefined;

export async function problemsIn(
  { text, lines, folder, schema }: Input,
  { signal }: Job,
): Promise<Problem[]> {
  const sources = {
    ...schema,
    statements: [],
    confirmedKeys: folder === undefined ? undefined : await findConfirmedKeys(folder),
  };
  const key = JSON.stringify(sources);
  if (known?.schema !== key || known.findings.size > MOST_REMEMBERED) {
    known = { schema: key, context: evidenceFromFiles(sources).context, findings: new Map() };
  }
  const { context, findings } = known;
  const problems = new Map<string, Problem>();
  for (const statement of workOnLines(text, lines)) {
    const id = JSON.stringify([statement.text, statement.database, statement.sqlMode, statement.timeZone]);
    if (!findings.has(id)) {
      findings.set(id, findingsIn(statement, context));
      await nextTurn();
      signal.throwIfAborted();
    }
    for (const { rule, summary, span, fixed } of placedIn(text, statement, findings.get(id)!)) {
      const fix = fixed === undefined ? undefined : fileEdit(statement, fixed);
      // The forms of a dynamic mapper statement repeat each other's findings.
      problems.set(`${rule} ${span.start}`, {
        rule,
        summary,
        span,
        fix,
        statement: statement.start,
      });
    }
  }
  return [...problems.values()];
}

/** A statement that cannot be read is usually still being typed, or is for another database. */
function findingsIn(statement: ScriptStatement, context: Context): Finding[] {
  try {
    return checkStatement(factsOf(statement, context));
  } catch (error) {
    if (error instanceof SqlError) return [];
    throw error;
  }
}
