/** The parts of `sql_mode` that change how text is read or what an expression gives. */
export interface SqlMode {
  readonly ansiQuotes: boolean;
  readonly pipesAsConcat: boolean;
  readonly noBackslashEscapes: boolean;
  readonly highNotPrecedence: boolean;
  /** Dates such as `2024-02-31` can be stored. */
  readonly allowInvalidDates: boolean;
  /** Dates such as `2024-00-00` can be stored. */
  readonly allowZeroInDate: boolean;
}

/** Reads a value of `sql_mode`, such as `ANSI_QUOTES,STRICT_TRANS_TABLES`. */
export function sqlModeOf(value: string): SqlMode {
  const modes = new Set(value.toUpperCase().split(/\W+/));
  const ansi = ['ANSI', 'ORACLE', 'POSTGRESQL', 'MSSQL', 'DB2', 'MAXDB'].some((mode) => modes.has(mode));
  return {
    ansiQuotes: ansi || modes.has('ANSI_QUOTES'),
    pipesAsConcat: ansi || modes.has('PIPES_AS_CONCAT'),
    noBackslashEscapes: modes.has('NO_BACKSLASH_ESCAPES'),
    highNotPrecedence: modes.has('HIGH_NOT_PRECEDENCE'),
    allowInvalidDates: modes.has('ALLOW_INVALID_DATES'),
    allowZeroInDate: !modes.has('NO_ZERO_IN_DATE') && !modes.has('TRADITIONAL'),
  };
}

export const DEFAULT_MODE = sqlModeOf('NO_ZERO_IN_DATE');
