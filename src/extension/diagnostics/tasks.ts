import { setImmediate as nextTurn } from 'node:timers/promises';
import { findConfirmedKeys } from '../../database/shard-keys-file.js';
import { analyse, type Context } from '../../facts/facts.js';
import { evidenceFromFiles } from '../../optimizer/evidence/from-files.js';
import type { OptimizeRequest } from '../../optimizer/request.js';
import { type Finding, findingsOf } from '../../rules/findings.js';
import type { TextEdit } from '../../sql/edits.js';
import { fileEdit, fileOffset } from '../../sql/file.js';
import type { ScriptStatement } from '../../sql/script.js';
import { isSilenced } from '../../sql/silenced.js';
import { SqlError } from '../../sql/sql-error.js';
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
    for (const { rule, summary, span, fixed } of findings.get(id)!) {
      if (isSilenced(text, statement, rule)) continue;
      const [start, end] = [fileOffset(statement, span.start), fileOffset(statement, span.end - 1) + 1];
      const fix = fixed === undefined ? undefined : fileEdit(statement, fixed);
      // The forms of a dynamic mapper statement repeat each other's findings.
      problems.set(`${rule} ${start}`, {
        rule,
        summary,
        span: { start, end },
        fix,
        statement: statement.start,
      });
    }
  }
  return [...problems.values()];
}

/** A statement that cannot be read is usually still being typed, or is for another database. */
function findingsIn({ text, mode, database, timeZone }: ScriptStatement, context: Context): Finding[] {
  try {
    return findingsOf(
      analyse(text, { ...context, catalog: context.catalog.using(database), mode, timeZone }),
    );
  } catch (error) {
    if (error instanceof SqlError) return [];
    throw error;
  }
}
