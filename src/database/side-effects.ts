import { isTrivia, tokenize, valueOf, type Token } from '../sql/lexer.js';
import { nameLiteral } from '../sql/quote.js';
import { shorthandNote } from '../sql/shorthand.js';
import type { Statement } from '../sql/tree.js';
import { findAll } from '../sql/walk.js';
import type { Localized } from '../support/language.js';
import type { Definition } from './definitions.js';
import { unlessRefused } from './failures.js';
import { wordsOf } from './read-guard.js';
import type { Session } from './session.js';

/** Built-in and commonly installed functions that act outside their statement, or wait. */
const ACTS =
  /^(GET_LOCK|RELEASE_(ALL_)?LOCKS?|SLEEP|BENCHMARK|NEXTVAL|SETVAL|(MASTER|SOURCE)_(POS|GTID)_WAIT|WAIT_(FOR|UNTIL)_\w+|SERVICE_\w+_LOCKS|SPIDER_\w+|SYS_(EXEC|EVAL))$/i;
const SEQUENCE = /\bNEXT VALUE FOR\b|\. NEXTVAL\b/;

/** Why a statement is not run: mostly that it could change or block something even in a read-only transaction. */
export async function sideEffectOf(
  session: Session,
  statement: Statement,
  definitions: readonly Definition[] = [],
): Promise<Localized | undefined> {
  if (statement.locks.length > 0) return { en: 'It locks rows.', zh: '该语句会锁定行。' };
  if (statement.into) return { en: 'It writes its result with INTO.', zh: '该语句通过 INTO 写出结果。' };
  if (statement.shorthand) return shorthandNote(statement);
  if (statement.executableComment) {
    return {
      en: 'It holds a /*! comment, whose meaning depends on the server.',
      zh: '该语句含有 /*! 注释，其含义取决于服务器。',
    };
  }
  const texts = [statement.text, ...definitions.flatMap(({ kind, ddl }) => (kind === 'view' ? ddl : []))];
  const tokens = texts
    .flatMap((text) => tokenize(text, session.environment.mode))
    .filter((token) => !isTrivia(token));
  if (SEQUENCE.test(wordsOf(tokens))) return { en: 'It advances a sequence.', zh: '该语句会推进序列。' };
  if (tokens.some(({ key }, at) => key === ':=' && tokens[at - 1]?.kind === 'variable')) {
    return { en: 'It assigns to a variable.', zh: '该语句会给变量赋值。' };
  }

  const name = definitions.map(storedCallIn).find(Boolean) ?? (await actingCall(session, statement, tokens));
  if (name === undefined) return undefined;
  return {
    en: `It calls ${name}(), which may have side effects.`,
    zh: `该语句调用了 ${name}()，可能产生副作用。`,
  };
}

async function actingCall(session: Session, { root }: Statement, tokens: readonly Token[]) {
  const withSchema = findAll(root, 'call').find(({ name }) => name.includes('.'));
  if (withSchema) return withSchema.name.toLowerCase();
  const called = tokens.filter(
    ({ kind }, at) => ['word', 'quoted'].includes(kind) && tokens[at + 1]?.key === '(',
  );
  const names = [
    ...new Set(called.map((token) => (token.kind === 'word' ? token.text : valueOf(token)).toLowerCase())),
  ];
  const known = names.find((name) => ACTS.test(name));
  if (known || names.length === 0) return known;

  const list = names.map(nameLiteral).join(', ');
  for (const sql of [
    `SELECT ROUTINE_NAME AS name FROM information_schema.ROUTINES
     WHERE ROUTINE_SCHEMA = DATABASE() AND ROUTINE_TYPE = 'FUNCTION' AND LOWER(ROUTINE_NAME) IN (${list})`,
    `SELECT name FROM mysql.func WHERE LOWER(name) IN (${list})`,
  ]) {
    const [row] = (await unlessRefused(session.query(sql))) ?? [];
    if (row?.name) return row.name;
  }
  return undefined;
}

/** A view may call a function that the account has no right to list. The server prints its name in quotes. */
function storedCallIn({ kind, ddl }: Definition): string | undefined {
  return kind === 'view' ? /`([^`(), ]+)`\(/.exec(ddl)?.[1] : undefined;
}
