import { range, uniqBy } from 'es-toolkit';
import type { Facts } from '../../facts/facts.js';
import { hasDate } from '../../facts/types.js';
import { placeholderNames, replacePlaceholders } from '../../sql/placeholders.js';
import type { Placeholder } from '../../sql/tree.js';
import { childrenOf } from '../../sql/walk.js';
import { Formula } from './aim/formula.js';
import { literalOf } from './data/inserts.js';
import { nthValue } from './data/values.js';
import { REASONS, Undecided } from './outcome.js';

export interface Binding {
  readonly texts: readonly [string, string];
  readonly parameters?: Record<string, string>;
}

const ROUNDS = 3;
const MOST_SPECIAL = 8;
const DAYS = ['2024-02-29', '2024-03-10', '2024-03-31'];

/**
 * Both statements with values for their placeholders, a few times over. Values suit the columns that they meet.
 * Most rounds make them rise, as the ends of a range do. Each `special` binding gives one of them a value that a
 * statement tests it for, as in `:name IS NULL OR name = :name`.
 */
export function bindingsOf(
  original: Facts,
  candidate: Facts,
  candidateNames?: readonly string[],
): { usual: Binding[]; special: Binding[] } {
  const names = placeholderNames(original.statement);
  const others = candidateNames ?? placeholderNames(candidate.statement);
  const positional = !candidateNames && names.some((name) => /^\d+$/.test(name));
  if (others.some((name) => !names.includes(name)) || (positional && names.length !== others.length)) {
    throw new Undecided(REASONS.placeholders);
  }
  if (names.length === 0)
    return { usual: [{ texts: [original.statement.text, candidate.statement.text] }], special: [] };

  const valuesIn = (round: number) => {
    const values = new Map<string, string>();
    original.statement.placeholders.forEach((placeholder, at) => {
      const step = round === 1 ? 1 : at + round;
      if (!values.has(names[at]!)) values.set(names[at]!, valueFor(original, placeholder, step, round));
    });
    return values;
  };
  const bindingOf = (values: ReadonlyMap<string, string>): Binding => {
    const bind = ({ statement }: Facts, own: readonly string[]) =>
      replacePlaceholders(statement, (_, at) => values.get(own[at]!)!);
    return {
      texts: [bind(original, names), bind(candidate, others)],
      parameters: Object.fromEntries(values),
    };
  };
  const tested = uniqBy([...testedValues(original, names), ...testedValues(candidate, others)], String);
  return {
    usual: range(ROUNDS).map((round) => bindingOf(valuesIn(round))),
    special: tested.slice(0, MOST_SPECIAL).map(([name, value]) => bindingOf(valuesIn(0).set(name, value))),
  };
}

/** NULL for each placeholder that is tested for it, and the literals that one is compared with. */
function testedValues(facts: Facts, names: readonly string[]): (readonly [name: string, value: string])[] {
  return facts.statement.placeholders.flatMap((placeholder, at) => {
    const parent = facts.parentOf(placeholder)!;
    const call = parent.kind === 'call' ? parent.name : '';
    const allowsNull =
      parent.kind === 'is' ||
      (parent.kind === 'comparison' && parent.operator === '<=>') ||
      /^(COALESCE|IFNULL|ISNULL)$/.test(call);
    const compared =
      ['comparison', 'inList'].includes(parent.kind) || call === 'NULLIF' ? childrenOf(parent) : [];
    const literals = compared.filter(
      (node) => (node.kind === 'unary' ? node.operand : node).kind === 'literal',
    );
    const values = [...(allowsNull ? ['NULL'] : []), ...literals.map((node) => facts.text(node))];
    return values.map((value) => [names[at]!, value] as const);
  });
}

function valueFor(facts: Facts, placeholder: Placeholder, step: number, round: number): string {
  const ancestors = facts.ancestorsOf(placeholder);
  const [parent] = ancestors;
  if (parent?.kind === 'limit') return String(parent.offset === placeholder ? round : 2);
  if (parent?.kind === 'like' && parent.pattern === placeholder) return ["'a%'", "'%a%'", "'a_'"][round]!;
  if (parent?.kind === 'interval') return String(step + 1);

  const around = ancestors.find(({ kind }) =>
    ['comparison', 'between', 'inList', 'assignment', 'like'].includes(kind),
  );
  const formula = new Formula(facts, 0);
  const operands = around ? childrenOf(around) : [];
  for (const operand of operands) formula.of(operand);
  const column = formula.slots[0]?.stored;
  const calls = operands.flatMap((operand) => (operand.kind === 'call' ? operand.name : []));
  if (calls.includes('YEAR')) return String(2023 + step);
  if (
    !column ||
    formula.counts ||
    calls.some((name) => /LENGTH|DIFF|^(MONTH|DAY|HOUR|WEEK|QUARTER)/.test(name))
  )
    return String(step + 1);
  if (hasDate(column.type)) return `'${round === 1 ? DAYS[1] : (DAYS[step] ?? `${2022 + step}-12-31`)}'`;
  const text = column.type.family === 'text' ? String.fromCharCode(97 + (step % 26)) : undefined;
  return literalOf(column.type, text ?? nthValue(column, step + 1) ?? nthValue(column, 1) ?? '1', facts.mode);
}
