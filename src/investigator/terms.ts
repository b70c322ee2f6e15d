import { UserError } from '../support/errors.js';
import { isFiller } from './words.js';

const MAX_TERMS = 8;
const MAX_QUESTION_LENGTH = 2000;

export interface Query {
  readonly question: string;
  /** When given, these replace the terms that the question names. */
  readonly focus?: readonly string[];
}

const QUOTED = /"([^"]+)"|`([^`]+)`|“([^”]+)”|「([^」]+)」|(?<!\w)'([^']+)'(?!\w)/g;
/** What a client prints before a server's message. */
const CLIENT_PREFIX = /^error:? \d+(?: \(\w{5}\))?(?: at line \d+)?: /i;
const ERROR_NUMBER = /(?<=(?:\berr(?:or|no)|\bcode|错误码?)\W{0,3})\d{3,}\b/gi;
const TOKEN = /[A-Za-z_]\w*(?:(?:[-.]|::)\w+)*/g;
/** Names of products look like identifiers, but a question is not about them. */
const PRODUCT = /^(\w+(DB|SQL|KV)|TiFlash|e\.g|i\.e)$/;

function looksLikeCode(token: string): boolean {
  return /_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\.|::|-.*-/.test(token) && !PRODUCT.test(token);
}

/** The things that a question names: quoted text and identifiers or, failing those, its clauses. */
export function focusTermsOf({ question, focus = [] }: Query): string[] {
  if (!question.trim()) throw new UserError('Ask a question.');
  if ([question, ...focus].some((text) => text.length > MAX_QUESTION_LENGTH)) {
    throw new UserError(`A question or term may have at most ${MAX_QUESTION_LENGTH} characters.`);
  }
  const given = distinct(focus);
  if (given.length > MAX_TERMS) throw new UserError(`Give at most ${MAX_TERMS} focus terms.`);
  if (given.length > 0) return given;

  const named = namesIn(question);
  const terms = named.length > 0 ? named : clausesOf(question.normalize('NFKC'));
  if (terms.length === 0) {
    throw new UserError(
      'The question names nothing to look for. Name a setting, function or message as the source spells it.',
    );
  }
  return terms.slice(0, MAX_TERMS);
}

export function isInPlainWords({ question, focus = [] }: Query): boolean {
  return distinct(focus).length + namesIn(question).length === 0;
}

function namesIn(question: string): string[] {
  const quoted = [...question.matchAll(QUOTED)].map(([match]) =>
    match.slice(1, -1).replace(CLIENT_PREFIX, ''),
  );
  const tokens = question.replace(QUOTED, ',').normalize('NFKC').match(TOKEN) ?? [];
  const errorNumbers = question.normalize('NFKC').match(ERROR_NUMBER) ?? [];
  return distinct([...quoted, ...errorNumbers, ...tokens.filter(looksLikeCode)]);
}

/** Each clause, from its first telling word to its last. */
function clausesOf(question: string): string[] {
  const clauses = (question.match(/[A-Za-z][\w' -]*/g) ?? []).map((clause) => {
    const words = clause.trim().split(/ +/);
    const isTelling = (word: string) => /^[A-Za-z]\w/.test(word) && !isFiller(word) && !PRODUCT.test(word);
    return words.slice(words.findIndex(isTelling), words.findLastIndex(isTelling) + 1).join(' ');
  });
  return distinct(clauses);
}

function distinct(terms: readonly string[]): string[] {
  return [...new Set(terms.map((term) => term.trim()).filter(Boolean))];
}
