import { applyEdits } from '../sql/edits.js';
import { isTrivia, tokenize, valueOf, type Token } from '../sql/lexer.js';
import { shorthandNote } from '../sql/shorthand.js';
import type { Call, Statement } from '../sql/tree.js';
import { findAll } from '../sql/walk.js';
import type { Localized } from '../support/language.js';
import type { Definition } from './definitions.js';
import { TimeLimitError, unlessRefused } from './failures.js';
import { wordsOf } from './read-guard.js';
import type { Session } from './session.js';

/** Built-in and commonly installed functions that act outside their statement, or wait. */
const ACTS =
  /^(GET_LOCK|RELEASE_(ALL_)?LOCKS?|SLEEP|BENCHMARK|NEXTVAL|SETVAL|(MASTER|SOURCE)_(POS|GTID)_WAIT|WAIT_(FOR|UNTIL)_\w+|SERVICE_\w+_LOCKS|SPIDER_\w+|SYS_(EXEC|EVAL))$/i;
const SEQUENCE = /\bNEXT VALUE FOR\b|\. NEXTVAL\b/;
/** MariaDB keeps a locking clause in a view. */
const LOCK = /\bFOR (UPDATE|SHARE)\b|\bLOCK IN SHARE MODE\b/;

const LOCKS_ROWS: Localized = { en: 'It locks rows.', zh: '该语句会锁定行。' };

/** Why a statement is not run: mostly that it could change or block something even in a read-only transaction. */
export async function sideEffectOf(
  session: Session,
  statement: Statement,
  definitions: readonly Definition[] = [],
): Promise<Localized | undefined> {
  if (statement.locks.length > 0) return LOCKS_ROWS;
  if (statement.into) return { en: 'It writes its result with INTO.', zh: '该语句通过 INTO 写出结果。' };
  if (statement.shorthand) return shorthandNote(statement);
  if (statement.executableComment) {
    return {
      en: 'It holds a /*! comment, whose meaning depends on the server.',
      zh: '该语句含有 /*! 注释，其含义取决于服务器。',
    };
  }
  const withSchema = findAll(statement.root, 'call').find(({ name }) => name.includes('.'));
  if (withSchema) return calls(withSchema.name.toLowerCase());
  return (await effectIn(session, tokensOf(session, statement.text))) ?? effectInViews(session, definitions);
}

/**
 * A text to explain in place of a statement with side effects. A server evaluates constant calls and subqueries while
 * it plans, so each acting call becomes a COALESCE of its arguments. Undefined when the effect cannot be taken out.
 */
export async function inertFormOf(
  session: Session,
  { text, root, locks, into, executableComment }: Statement,
  definitions: readonly Definition[],
): Promise<string | undefined> {
  if (executableComment || (await effectInViews(session, definitions))) return undefined;
  const acting: Call[] = [];
  for (const call of findAll(root, 'call'))
    if (call.name.includes('.') || (await acts(session, call.name.toLowerCase()))) acting.push(call);
  const tokens = tokensOf(session, text);
  const defused = acting.map(({ start, end, args }) => {
    if (args.length === 0) return { start, end, text: "'0'" };
    const opening = tokens.find((token) => token.start > start && token.key === '(')!;
    return { start, end: opening.start, text: 'COALESCE' };
  });
  // Servers refuse to explain these in a read-only transaction, and neither changes the plan.
  const clauses = [...locks, ...(into ? [into] : [])].map((span) => ({ ...span, text: '' }));
  return applyEdits(text, [...defused, ...clauses]);
}

const calls = (name: string): Localized => ({
  en: `It calls ${name}(), which may have side effects.`,
  zh: `该语句调用了 ${name}()，可能产生副作用。`,
});

const tokensOf = ({ environment }: Session, text: string) =>
  tokenize(text, environment.mode).filter((token) => !isTrivia(token));

async function effectInViews(session: Session, definitions: readonly Definition[]) {
  const tokens = definitions.flatMap(({ kind, ddl }) => (kind === 'view' ? tokensOf(session, ddl) : []));
  // A view may call a function that the account has no right to list. The server prints its name in quotes.
  const stored = tokens.find(
    ({ kind, end }, at) => kind === 'quoted' && tokens[at + 1]?.key === '(' && tokens[at + 1]?.start === end,
  );
  return stored ? calls(valueOf(stored)) : effectIn(session, tokens);
}

async function effectIn(session: Session, tokens: readonly Token[]): Promise<Localized | undefined> {
  const words = wordsOf(tokens);
  if (LOCK.test(words)) return LOCKS_ROWS;
  if (SEQUENCE.test(words)) return { en: 'It advances a sequence.', zh: '该语句会推进序列。' };
  if (tokens.some(({ key }, at) => key === ':=' && tokens[at - 1]?.kind === 'variable')) {
    return { en: 'It assigns to a variable.', zh: '该语句会给变量赋值。' };
  }
  for (const [at, token] of tokens.entries()) {
    if (!['word', 'quoted'].includes(token.kind) || tokens[at + 1]?.key !== '(') continue;
    const name = (token.kind === 'word' ? token.text : valueOf(token)).toLowerCase();
    if (await acts(session, name)) return calls(name);
  }
  return undefined;
}

/** The stored and loadable functions that a session can see. Every candidate is checked against them. */
const DEFINED = new WeakMap<Session, ReadonlySet<string | undefined>>();

async function acts(session: Session, name: string): Promise<boolean> {
  if (ACTS.test(name)) return true;
  if (!DEFINED.has(session)) DEFINED.set(session, await definedFunctions(session));
  return DEFINED.get(session)!.has(name);
}

async function definedFunctions(session: Session): Promise<Set<string | undefined>> {
  const names = new Set<string | undefined>();
  for (const sql of [
    "SELECT ROUTINE_NAME AS name FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = DATABASE() AND ROUTINE_TYPE = 'FUNCTION'",
    'SELECT name FROM mysql.func',
  ]) {
    const rows = await unlessRefused(session.query(sql), (error) => {
      // A list that took too long is not an empty one.
      if (error instanceof TimeLimitError) throw error;
    });
    for (const { name } of rows ?? []) names.add(name?.toLowerCase());
  }
  return names;
}
