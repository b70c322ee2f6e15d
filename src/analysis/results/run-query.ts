import { ServerBudget } from '../../database/budget.js';
import { cellText, type ColumnKind, type ResultColumn } from '../../database/columns.js';
import { assertOnlyReads } from '../../database/read-guard.js';
import { withSession } from '../../database/session.js';
import { type ConnectionSettings, describeConnection } from '../../database/settings.js';
import { wordsOf } from '../../engines/words.js';
import { type ScriptStatement, splitScript } from '../../sql/script.js';
import { UserError } from '../../support/errors.js';
import type { StoredResult } from './store.js';
import { type StoreOptions, storeResult } from './writer.js';

const NUMERIC: readonly ColumnKind[] = ['integer', 'decimal', 'float', 'double'];
/** The script reader carries these over to the statements after them. */
const SESSION_CHOICE = /^(USE\b|SET (NAMES\b|(SESSION |@ @ (SESSION \. )?)?(SQL_MODE|TIME_ZONE) =))/;
/** Reads that a read-only transaction lets through, although they take locks or give no rows. */
const SIDE_EFFECT = /\b(FOR UPDATE|FOR SHARE|LOCK IN SHARE MODE|GET_LOCK \(|INTO @)/;

interface QueryOptions extends StoreOptions {
  readonly budgetSeconds?: number;
  /** The one to run, of a script that holds several. */
  readonly statement?: ScriptStatement;
}

/** Streams the one query of a script into a stored result. It only reads, even on a sandbox. */
export async function runQuery(
  script: string,
  connection: ConnectionSettings,
  options: QueryOptions = {},
): Promise<StoredResult> {
  const query = options.statement ?? onlyQueryOf(script);
  assertStorable(query, script);
  const { text: sql, database = connection.database, sqlMode, timeZone } = query;
  const settings = { ...connection, database };
  const budget = new ServerBudget(options.budgetSeconds);

  return withSession(settings, { signal: options.signal, budget }, async (session) => {
    for (const [name, value] of Object.entries({ sql_mode: sqlMode, time_zone: timeZone })) {
      if (value !== undefined) await session.set(name, `_utf8mb4 x'${Buffer.from(value).toString('hex')}'`);
    }
    let columns: readonly ResultColumn[] = [];
    return storeResult(
      { source: describeConnection(settings), sql },
      ({ addColumn, addRow }) =>
        session.run(sql, {
          limitMs: budget.remainingMs,
          onColumns(received) {
            columns = received;
            for (const { name, kind } of columns) addColumn({ name, isText: !NUMERIC.includes(kind) });
          },
          onRow: (row) => addRow(row.map((cell, at) => cellText(cell, columns[at]!))),
        }),
      options,
    );
  });
}

function onlyQueryOf(script: string): ScriptStatement {
  const [query, another] = splitScript(script).filter(({ text }) => !SESSION_CHOICE.test(wordsOf(text)));
  if (!query) throw new UserError('There is no query to run.');
  if (another) throw new UserError(`Give one query. A second statement starts on line ${another.line}.`);
  return query;
}

function assertStorable(query: ScriptStatement, script: string): void {
  // The script reader skips a leading EXPLAIN, and the statement would then really run.
  if (/\bEXPLAIN\b[^;]*$/.test(wordsOf(script.slice(0, query.start)))) {
    throw new UserError('Give the query itself, without EXPLAIN.');
  }
  try {
    assertOnlyReads(query.text, query.mode, false);
  } catch (cause) {
    // The guard's own message speaks of a sandbox, which would not help here.
    throw new UserError('Only statements that read, such as SELECT and SHOW, can be run and stored.', {
      cause,
    });
  }
  const effect = SIDE_EFFECT.exec(wordsOf(query.text))?.[1];
  if (effect)
    throw new UserError(`A query that is stored may only read; remove ${effect.replace(/ [(@]$/, '')}.`);
}
