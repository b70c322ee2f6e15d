import type { Engine, Features, Target } from './engine.js';
import { wordsOf } from './words.js';

const FEATURE_SYNTAX: readonly (readonly [keyof Features, RegExp, string])[] = [
  ['cte', /\bWITH (?!ROLLUP\b|QUERY\b)/, 'WITH'],
  ['lateral', /\bLATERAL \(/, 'LATERAL'],
  ['windows', /\) OVER\b/, 'window functions'],
  ['jsonTable', /\bJSON_TABLE \(/, 'JSON_TABLE'],
  ['indexHints', /\b(USE|FORCE|IGNORE) (INDEX|KEY)\b/, 'index hints'],
  ['indexHints', /\bSTRAIGHT_JOIN\b/, 'STRAIGHT_JOIN'],
];

/**
 * The constructs in a candidate that the target refuses. Those that the original has too are left
 * out: the user's own statement shows that the server takes them.
 */
export function refusedSyntax(target: Target, candidate: string, original = ''): string[] {
  const accepted = refusalsIn(target, original);
  return refusalsIn(target, candidate).filter((construct) => !accepted.includes(construct));
}

function refusalsIn({ engine, features }: Target, sql: string): string[] {
  const words = wordsOf(sql);
  const missing = FEATURE_SYNTAX.filter(([feature, syntax]) => !features[feature] && syntax.test(words));
  return [
    ...missing.map(([, , construct]) => construct),
    ...(words.startsWith('SET STATEMENT ') && engine.settings?.syntax !== 'set_statement'
      ? ['SET STATEMENT']
      : []),
    ...(engine.refuses?.(words) ?? []),
  ];
}

/** Whether a candidate may give an optimizer setting this value, quoted or not, for itself alone. */
export function allowsSetting(engine: Engine, name: string, value: string): boolean {
  const values = engine.settings?.allowed.get(name.toLowerCase());
  return values?.test(value.trim().replace(/^(['"])(.*)\1$/, '$2')) ?? false;
}
