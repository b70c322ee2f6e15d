import type { Facts } from '../../facts/facts.js';
import { filtersOf, sidesOf } from '../../facts/shape.js';
import { quoteString } from '../../sql/quote.js';
import type { Expression, Literal } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { addingKeyTest, gainOfKeyTest, type KeyTest } from './key-test.js';

interface JsonTest extends KeyTest {
  readonly values: readonly Sought[];
}

type Sought = Pick<Literal, 'type' | 'value'> & { readonly sql: string };

const KEY_LENGTH = 64;
/** A path to one value: no wildcard, range or `last`. */
const PLAIN_PATH = /^\$(\.(\w+|"[^"\\]+")|\[\d+\])+$/;

function extractionOf(node: Expression): { args: readonly Expression[]; unquoted: boolean } | undefined {
  if (node.kind === 'binary' && node.operator.startsWith('->'))
    return { args: [node.left, node.right], unquoted: node.operator === '->>' };
  if (node.kind !== 'call') return undefined;
  if (node.name === 'JSON_EXTRACT') return { args: node.args, unquoted: false };
  const inner = node.name === 'JSON_UNQUOTE' && node.args[0] ? extractionOf(node.args[0]) : undefined;
  return inner && !inner.unquoted ? { ...inner, unquoted: true } : undefined;
}

function equalitiesOf(term: Expression): { subject: Expression; values: readonly Expression[] }[] {
  if (term.kind === 'inList' && !term.negated) return [{ subject: term.operand, values: term.items }];
  return sidesOf(term).flatMap(({ subject, operator, other }) =>
    operator === '=' ? { subject, values: [other] } : [],
  );
}

/** Django writes a value as JSON_EXTRACT('"cy"', '$'). Compared with JSON, the plain literal means the same. */
function literalOf(facts: Facts, node: Expression, unquoted: boolean): Sought | undefined {
  if (node.kind === 'literal') return node.charset ? undefined : { ...node, sql: facts.text(node) };
  const [document, path, more] = node.kind === 'call' && node.name === 'JSON_EXTRACT' ? node.args : [];
  const isWhole = document?.kind === 'literal' && path?.kind === 'literal' && path.value === '$' && !more;
  const [, text, number] =
    (isWhole && !unquoted && /^(?:"([ !#-[\]-~]*)"|(-?\d+))$/.exec(document.value)) || [];
  if (text !== undefined) return { type: 'string', value: text, sql: quoteString(text, facts.mode) };
  return number ? { type: 'integer', value: number, sql: number } : undefined;
}

function* testsOfJsonValues(facts: Facts): Iterable<JsonTest> {
  for (const node of facts.blocks.flatMap((block) => filtersOf(facts, block))) {
    for (const { subject: extracted, values: written } of equalitiesOf(node)) {
      const { args: [subject, path, more] = [], unquoted } = extractionOf(extracted) ?? {};
      const column = subject && facts.columnOf(subject);
      if (column?.stored?.type.family !== 'json' || path?.kind !== 'literal' || more) continue;
      // IN does not compare JSON as JSON on every version.
      if (node.kind === 'inList' && !unquoted) continue;
      const values = written.map((each) => literalOf(facts, each, !!unquoted));
      if (!PLAIN_PATH.test(path.value) || !values.every((each) => each !== undefined)) continue;
      const isText = values.every(({ type }) => type === 'string');
      // Unquoted text is compared with a number by its first digits, which JSON_VALUE does not do.
      const isNumber =
        !unquoted && values.every(({ type, value }) => type === 'integer' && value.length < 16);
      if (!isText && !isNumber) continue;
      const key = (name: string) =>
        isText
          ? `LEFT(${name}->>${facts.text(path)}, ${KEY_LENGTH})`
          : `JSON_VALUE(${name}, ${facts.text(path)} RETURNING DOUBLE)`;
      const sought = values.map((each) => (isText ? each.sql : `${each.value}e0`));
      const test = sought.length === 1 ? `= ${sought[0]}` : `IN (${sought.join(', ')})`;
      yield { node, subject: subject!, column, key, test, values };
    }
  }
}

/**
 * A value in a JSON document has no type or length, so the server cannot index it. Its first characters, or its number,
 * it can. An index on a CAST would serve the statement unchanged, but makes a write of a longer value fail.
 */
export const jsonKey = defineRule<JsonTest, 'valuesFitTheKey'>({
  id: 'json-key',
  summary: {
    en: 'Also test a JSON value in a form that an index on an expression can hold',
    zh: '同时以表达式索引能容纳的形式检验 JSON 值',
  },
  trigger: 'has_function || has_arithmetic',
  example: {
    schema: 'CREATE TABLE users (id INT PRIMARY KEY, prefs JSON)',
    before: "SELECT id FROM users WHERE prefs->>'$.lang' = 'cy'",
    after: "SELECT id FROM users WHERE prefs->>'$.lang' = 'cy' AND LEFT(prefs->>'$.lang', 64) = 'cy'",
  },
  match: testsOfJsonValues,
  guards: {
    valuesFitTheKey: ({ values }) => values.every(({ value }) => value.length <= KEY_LENGTH),
  },
  gain: gainOfKeyTest,
  edits: addingKeyTest,
});
