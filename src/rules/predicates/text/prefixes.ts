import { collationOf } from '../../../facts/collation.js';
import type { Facts } from '../../../facts/facts.js';
import { isFilter } from '../../../facts/shape.js';
import { typeOf } from '../../../facts/types.js';
import type { Call, Expression } from '../../../sql/tree.js';
import { integerOf, stringOf } from '../ranges/periods.js';
import { leadingPartOf } from '../ranges/time-steps.js';
import { filterTests, type Test } from '../tests.js';

/** A term that is true only of text that starts in one of these ways. */
interface Prefixes {
  readonly node: Expression;
  readonly inner: Expression;
  readonly prefixes: readonly string[];
  /** The term asks for nothing else. */
  readonly whole?: boolean;
}

type Found = Omit<Prefixes, 'node'> | undefined;

const CASE_FUNCTION = /^(LOWER|UPPER|LCASE|UCASE)$/;
const MOST_SPELLINGS = 32;
/** The letters outside ASCII whose other case is inside it. */
const ODD_CASES: Partial<Record<string, string>> = { i: '\u0130', k: '\u212A', I: '\u0131', S: '\u017F' };

/** Every way to write the start of a text in either case. */
function inAnyCase(text: string, unicode: boolean): string[] {
  let spellings = [''];
  for (const letter of /^[ -~]*/.exec(text)![0]) {
    const odd = ODD_CASES[letter];
    const forms = [...new Set([letter.toLowerCase(), letter.toUpperCase(), ...(odd ? [odd] : [])])];
    if ((odd && !unicode) || spellings.length * forms.length > MOST_SPELLINGS) break;
    spellings = spellings.flatMap((start) => forms.map((form) => start + form));
  }
  return spellings;
}

function sharedStart(one: string, other: string): string {
  const length = [...one].findIndex((letter, at) => letter !== [...other][at]);
  return length < 0 ? one : [...one].slice(0, length).join('');
}

function ofEquality(facts: Facts, subject: Expression, texts: readonly string[]): Found {
  const leading = leadingPartOf(subject);
  if (leading)
    return {
      inner: leading.inner,
      prefixes: texts,
      whole: texts.every((text) => [...text].length === leading.length),
    };
  if (subject.kind === 'collate' && subject.collation.endsWith('_bin'))
    return { inner: subject.operand, prefixes: texts.map((text) => /^[ -~]*/.exec(text)![0]) };
  if (subject.kind === 'cast' && subject.type === 'USING UTF8MB4') {
    // The result has the default collation, which may be the column's own.
    const { engine, features } = facts.context.target;
    const isDefault =
      engine.name === 'mysql' &&
      features.windows &&
      typeOf(facts, subject.operand).collation === 'utf8mb4_0900_ai_ci';
    return isDefault ? { inner: subject.operand, prefixes: texts } : undefined;
  }
  if (subject.kind !== 'call' || !subject.args[0]) return undefined;
  const { name, args, detail } = subject;
  const inner = args[0]!;
  if (name === 'SUBSTRING_INDEX')
    return (integerOf(args[2]) ?? 0) > 0 ? { inner, prefixes: texts } : undefined;
  if (args.length > 1) return undefined;
  const type = typeOf(facts, inner);
  if (CASE_FUNCTION.test(name) && type.family === 'text' && collationOf(facts, type).binary)
    return texts.length > 4
      ? undefined
      : { inner, prefixes: texts.flatMap((text) => inAnyCase(text, /^utf8/.test(type.collation ?? ''))) };
  if (name === 'RTRIM' || (name === 'TRIM' && detail === 'TRAILING')) return { inner, prefixes: texts };
  return name === 'TRIM' || name === 'LTRIM' ? { inner, prefixes: [...texts, ' '] } : undefined;
}

/** The first part of `CONCAT(c, ', ', …)` reaches at least to the first comma. */
function ofConcatenation(node: Expression, start: string): Found {
  const [inner, next] = node.kind === 'call' && node.name === 'CONCAT' ? node.args : [];
  const mark = stringOf(next)?.[0];
  return inner && mark && /[ ,.:/|-]/.test(mark) && /^[ -~]*$/.test(start)
    ? { inner, prefixes: [start.split(mark)[0]!.trimEnd()] }
    : undefined;
}

/** Where a bare LIKE could miss rows, LOWER or UPPER stays, and a range goes beside it. */
function ofIgnoredCase(facts: Facts, node: Expression, start: string): Found {
  const inner = node.kind === 'call' && CASE_FUNCTION.test(node.name) && node.args[0];
  if (!inner) return undefined;
  const { ignoresCase, likeMissesRows } = collationOf(facts, typeOf(facts, inner));
  return ignoresCase && likeMissesRows ? { inner, prefixes: [start] } : undefined;
}

function ofTest(facts: Facts, { subject, operator, values }: Test): Found {
  if (
    subject.kind === 'call' &&
    /^(LOCATE|POSITION|INSTR)$/.test(subject.name) &&
    subject.args.length === 2
  ) {
    const [wanted, inner] = subject.name === 'INSTR' ? subject.args.toReversed() : subject.args;
    const text = stringOf(wanted);
    const atStart = operator === 'IN' && values.length === 1 && integerOf(values[0]) === 1;
    return atStart && text ? { inner: inner!, prefixes: [text] } : undefined;
  }
  // Padding makes a text equal to itself without its last spaces.
  const texts = values.map((value) => stringOf(value) ?? '');
  if (texts.some((text) => !text || text.endsWith(' '))) return undefined;
  if (operator === 'IN') return ofEquality(facts, subject, texts);
  const leading = operator === 'BETWEEN' ? leadingPartOf(subject) : undefined;
  return leading && { inner: leading.inner, prefixes: [sharedStart(texts[0]!, texts[1]!)] };
}

const PLAIN = String.raw`(?:[\w @:,/#=-]|\\[.+-])`;
const CHOICE = new RegExp(String.raw`^\^(${PLAIN}*)\((?:\?:)?(${PLAIN}+(?:\|${PLAIN}+)*)\)(?![?*{])`);
const START = new RegExp(String.raw`^\^((?:${PLAIN}(?![?*{]))+)`);

function ofPattern(pattern: string): string[] | undefined {
  const choice = CHOICE.exec(pattern);
  const start = choice ?? START.exec(pattern);
  // A later bar could stand for a branch that is not tied to the start.
  if (!start || pattern.slice(start[0].length).includes('|')) return undefined;
  return (choice?.[2]!.split('|') ?? ['']).map((end) => (start[1] + end).replaceAll('\\', ''));
}

/** Whether the flags of REGEXP_LIKE let it match nothing that the column's collation tells apart from the pattern. */
function keepsToCollation(facts: Facts, { args: [inner, , flags] }: Call): boolean {
  if (!flags || stringOf(flags) === 'c') return true;
  return stringOf(flags) === 'i' && collationOf(facts, typeOf(facts, inner!)).ignoresCase;
}

/** Goes on through each function that keeps the start of its text, as in `LTRIM(RTRIM(UPPER(c)))`. */
function peeled(facts: Facts, found: Prefixes): Prefixes {
  const { inner, prefixes } = found;
  const isCase = inner.kind === 'call' && CASE_FUNCTION.test(inner.name) && inner.args[0];
  const next =
    isCase && collationOf(facts, typeOf(facts, isCase)).ignoresCase
      ? { inner: isCase, prefixes }
      : inner.kind === 'call' && ofEquality(facts, inner, prefixes);
  return next
    ? peeled(facts, { node: found.node, inner: next.inner, prefixes: [...new Set(next.prefixes)] })
    : found;
}

export const prefixesIn = (facts: Facts): Prefixes[] =>
  [...outermostPrefixes(facts)].map((found) => peeled(facts, found));

function* outermostPrefixes(facts: Facts): Iterable<Prefixes> {
  for (const test of filterTests(facts)) {
    const found = ofTest(facts, test);
    if (found) yield { node: test.node, ...found };
  }
  for (const node of [...facts.all('like'), ...facts.all('call')]) {
    const isCall = node.kind === 'call' && node.name === 'REGEXP_LIKE' && keepsToCollation(facts, node);
    const [inner, pattern] = isCall
      ? node.args
      : node.kind === 'like' && !node.negated
        ? [node.operand, node.pattern]
        : [];
    const text = stringOf(pattern);
    if (!inner || !text || !isFilter(facts, node)) continue;
    if (node.kind === 'like' && node.operator === 'LIKE') {
      const start = /^[^%_\\]*/.exec(text)![0].trimEnd();
      const found =
        start && !node.escape
          ? (ofEquality(facts, inner, [start]) ??
            ofConcatenation(inner, start) ??
            ofIgnoredCase(facts, inner, start))
          : undefined;
      if (found) yield { node, ...found, whole: false };
    } else {
      const prefixes = ofPattern(text);
      if (prefixes) yield { node, inner, prefixes };
    }
  }
}
