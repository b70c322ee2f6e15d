import { RESERVED, SOMETIMES_RESERVED } from '../sql/keywords.js';
import type { Brief, DmlAdvice } from './contracts.js';

/** `SOME_RULE` or `R-12` unless it is called as a function, and `some-rule` when it is called a rule. */
const LIKE_AN_ID =
  /(?<![\w-])[A-Z][A-Z\d]*(?:(?:_[A-Z\d]+)+|(?:-[A-Z]+)*-\d+)(?![\w(-])|(?<=\b(?:[Rr]ules?|RULE_ID|rule_id):? [`"'[]?)[A-Za-z\d]+(?:[-_][A-Za-z\d]+)+/g;

/** Functions, hints, modes and errors that an explanation may name although neither statement has them. */
const SERVER_WORD =
  /^(?:RULE_IDS?|(?:DATE|TIME|JSON|STR|FROM|TO|UNIX|CURRENT|BIT|SQL|ER|STRICT|ONLY|NO_ZERO|TDSQL)_\w+|(?:GROUP_CONCAT|CONCAT_WS|ANY_VALUE|FIND_IN_SET|SUBSTRING_INDEX|CHAR_LENGTH|LAST_DAY|AUTO_INCREMENT|SET_VAR|HASH_JOIN|INDEX_MERGE|NO_MERGE|NO_SEMIJOIN|JOIN_ORDER|JOIN_PREFIX)|(?:UTF|ISO|TOP)-\d+)$/;

/** The ids in a strategy that no rule has. */
export function inventedRuleIds(advice: DmlAdvice, brief: Brief): string[] {
  const { sql, relations, distributed, ruleIds, matched } = brief;
  const texts = [
    sql,
    advice.dml_candidate_sql,
    ...relations.map(({ relation }) => relation.ddl),
    ...distributed.operators,
    ...matched.map(({ text }) => text),
  ];
  const known = new Set(
    [...ruleIds, ...texts.flatMap((text) => text.match(/\w+/g) ?? [])].map((word) => word.toUpperCase()),
  );
  const isKnown = (word: string) =>
    known.has(word) || RESERVED.has(word) || SOMETIMES_RESERVED.has(word) || SERVER_WORD.test(word);
  return [...new Set(advice.optimization_strategy.match(LIKE_AN_ID))].filter(
    (id) => !isKnown(id.toUpperCase()),
  );
}
