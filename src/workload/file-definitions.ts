import { withShownDefinitions } from '../catalog/ddl/shown-definitions.js';
import type { NamedText } from '../optimizer/request.js';
import { isTrivia, tokenize, valueOf } from '../sql/lexer.js';
import { quoteName } from '../sql/quote.js';
import { type ScriptStatement, splitScript } from '../sql/script.js';

/** One DDL statement of a schema file. Its text starts with the USE and the mode that were in force. */
export interface Definition extends NamedText {
  readonly line: number;
  readonly action: 'create' | 'change' | 'rename' | 'drop';
  /** The table or view, in lower case. */
  readonly table: string;
  readonly database: string;
  /** From the name on, in lower case: equal for two statements that differ only in layout, quoting and case. */
  readonly words: readonly string[];
}

const NOUNS = ['TABLE', 'VIEW', 'INDEX', 'TRIGGER'];
const OTHER_NOUNS = ['PROCEDURE', 'FUNCTION', 'EVENT', 'TEMPORARY'];

/** Migration tools keep the way back in a file of its own, or after a marker. It is not the schema. */
const UNDO_FILE =
  /(?:^|[\\/._-])(?:down|rollback|undo|revert)\.sql$|[\\/](?:down|rollback|undo|revert)[\\/][^\\/]+$|[\\/]U\d[^\\/]*__[^\\/]*$/;
const UNDO_SECTION = /^--\s*(?:\+goose Down|\+migrate Down|migrate:down|\/\/@UNDO)[^]*/im;

/** What one of a project's files adds to its schema. */
export function definitionsIn(path: string, text: string): Definition[] {
  return UNDO_FILE.test(path)
    ? []
    : definitionsOf(path, splitScript(withShownDefinitions(text.replace(UNDO_SECTION, ''))));
}

export function definitionsOf(path: string, statements: readonly ScriptStatement[]): Definition[] {
  return statements.flatMap(({ kind, text, mode, database, sqlMode, line }): Definition | [] => {
    if (kind !== 'definition') return [];
    const tokens = tokenize(text, mode).filter((token) => !isTrivia(token));
    const keys = tokens.map(({ key }) => key);
    const words = tokens.map((token) => valueOf(token).toLowerCase());
    const noun = keys.findIndex((key) => NOUNS.includes(key) || OTHER_NOUNS.includes(key));
    if (!NOUNS.includes(keys[noun] ?? '')) return [];
    const onTable = keys[noun] === 'INDEX' || keys[noun] === 'TRIGGER';
    let at = (onTable ? keys.indexOf('ON') : noun) + 1;
    while (['IF', 'NOT', 'EXISTS'].includes(keys[at] ?? '')) at++;
    const qualified = keys[at + 1] === '.';
    if (qualified) at += 2;
    const context = [database && `USE ${quoteName(database)};`, sqlMode && `SET sql_mode = '${sqlMode}';`];
    return {
      name: path,
      line,
      text: [...context.filter(Boolean), text].join(' '),
      action: onTable ? 'change' : actionOf(keys),
      table: words[at] ?? '',
      database: (qualified ? words[at - 2] : database?.toLowerCase()) ?? '',
      words: words.slice(at),
    };
  });
}

function actionOf(keys: readonly string[]): Definition['action'] {
  if (keys[0] === 'CREATE') return 'create';
  if (keys[0] === 'DROP') return 'drop';
  return keys.includes('RENAME') ? 'rename' : 'change';
}
