import { LONGEST_STATEMENT } from '../sql/parse.js';
import { UserError } from '../support/errors.js';
import { Grouper, OWN_TAG, type Executions, type Workload } from './groups.js';
import { linesOf } from './lines.js';

const ENTRY_START = /^# (?:Time|User@Host|Query_time): /;
const BANNER =
  /^(?:.{1,300}, Version: .{1,300}started with:|T[cC][pP] [pP]ort: \d.*|Time\s+Id\s+Command\s+Argument)$/;
const SESSION_LINE = /^SET (?:timestamp|insert_id|last_insert_id)=/;
/** MariaDB, Percona Server and TiDB name it in a header. It may be empty, or hold a space. */
const NAMED_DATABASE = /^# (?:Thread_id: +\d+ +)?(?:Schema|DB): (.*?)(?: +\w+: |\s*$)/;

interface LogOptions {
  readonly encoding?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Streams a slow query log of MySQL, MariaDB, Percona Server or TiDB. `-` is standard input. */
export async function readSlowLog(path: string, { encoding, signal }: LogOptions = {}): Promise<Workload> {
  const grouper = new Grouper();
  const reader = new EntryReader((entry) => grouper.add(entry));
  let seen = 0;
  for await (const lines of linesOf(path, { encoding, longest: LONGEST_STATEMENT })) {
    signal?.throwIfAborted();
    for (const line of lines) reader.read(line);
    seen += lines.length;
    if (!reader.timed && seen > 100_000) break;
  }
  reader.finish();
  if (reader.timed) return grouper.workload;
  throw new UserError(`${path} has no "# Query_time:" line, so it is empty or not a slow query log.`);
}

class EntryReader {
  /** Whether any entry has had a time. */
  timed = false;
  #entry: Executions | undefined;
  /** The server writes `use` only when the database changes. */
  #database: string | undefined;
  /** The headers are over, so a line that looks like one, or like `use`, is the statement's own. */
  #inBody = false;
  #ended = false;

  constructor(private readonly emit: (entry: Executions) => void) {}

  read(line: string): void {
    const entry = this.#entry;
    if (ENTRY_START.test(line)) return this.#start(line);
    if (entry?.sql) return this.#ended && BANNER.test(line) ? undefined : this.#append(entry, `\n${line}`);
    if (entry && line.startsWith('# administrator command: ')) return this.#append(entry, line.slice(2));
    if (!this.#inBody && line.startsWith('#')) return this.#header(line);
    if (!entry || line.trim() === '') return;
    if (SESSION_LINE.test(line)) this.#inBody = true;
    else if (!this.#inBody && line.startsWith('use '))
      this.#setDatabase(line.slice(4).replace(/^`|`?;$/g, ''));
    else this.#append(entry, line);
  }

  finish(): void {
    const entry = this.#entry;
    this.#entry = undefined;
    if (!entry?.sql || OWN_TAG.test(entry.sql)) return;
    // A log that is still being written may end inside a statement.
    entry.damaged ||= !this.#ended || entry.sql.includes('\ufffd');
    entry.sql = entry.sql.trimEnd().replace(/;$/, '');
    entry.database = this.#database;
    this.emit(entry);
  }

  #append(entry: Executions, text: string): void {
    const trimmed = text.trimEnd();
    if (trimmed) this.#ended = trimmed.endsWith(';');
    if (entry.sql.length < LONGEST_STATEMENT) entry.sql += text;
    entry.damaged = entry.sql.length >= LONGEST_STATEMENT;
  }

  #start(line: string): void {
    if (this.#entry?.sql) this.finish();
    this.#inBody = false;
    if (!line.startsWith('# Query_time: ')) return;
    const ms = 1000 * numberAfter(line, 'Query_time: ');
    const rowsExamined = numberAfter(line, 'Rows_examined: ');
    const rowsSent = numberAfter(line, 'Rows_sent: ');
    this.#entry = { sql: '', calls: 1, totalMs: ms, maxMs: ms, rowsExamined, rowsSent, damaged: false };
    this.timed = true;
  }

  #header(line: string): void {
    const name = NAMED_DATABASE.exec(line)?.[1];
    if (name !== undefined) this.#setDatabase(name);
  }

  #setDatabase(name: string): void {
    if (name !== this.#database) this.#database = structuredClone(name) || undefined;
  }
}

function numberAfter(line: string, label: string): number {
  const at = line.indexOf(label);
  return (at >= 0 && parseFloat(line.slice(at + label.length, at + label.length + 24))) || 0;
}
