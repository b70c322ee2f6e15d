export interface RawExports {
  readonly sqlite3_step: (statement: number) => number;
  readonly sqlite3_column_double: (statement: number, column: number) => number;
  readonly sqlite3_column_blob: (statement: number, column: number) => number;
  readonly sqlite3_column_bytes: (statement: number, column: number) => number;
}

/** A statement's current row, read in place from SQLite's memory. NULL reads as 0 or the empty string. */
export class Row {
  constructor(
    private readonly raw: RawExports,
    private readonly statement: number,
    private readonly heap: () => Buffer,
  ) {}

  number(column: number): number {
    return this.raw.sqlite3_column_double(this.statement, column);
  }

  text(column: number): string {
    const start = this.start(column);
    const end = start + this.size(column);
    return this.heap().toString('utf8', start, end);
  }

  /** Bytes as characters, which is quicker than decoding them. A negative `from` counts from the end. */
  ascii(column: number, from = 0, to = Infinity): string {
    const start = this.start(column);
    const size = this.size(column);
    const first = from < 0 ? Math.max(0, size + from) : from;
    return this.heap().toString('latin1', start + first, start + Math.min(to, size));
  }

  /** Compares without making a string. Never true for text beyond ASCII. */
  equals(column: number, text: string): boolean {
    const start = this.start(column);
    if (this.size(column) !== text.length) return false;
    const heap = this.heap();
    for (let at = 0; at < text.length; at++) if (heap[start + at] !== text.charCodeAt(at)) return false;
    return true;
  }

  private start(column: number): number {
    return this.raw.sqlite3_column_blob(this.statement, column);
  }

  private size(column: number): number {
    return this.raw.sqlite3_column_bytes(this.statement, column);
  }
}
