import { UserError } from '../../support/errors.js';
import { LONGEST_STATEMENT } from '../parse.js';
import { isElement, type Element, type Run } from './xml.js';

export interface Expansion {
  /** The `<sql>` fragments of the file, by the names that an `<include>` may use. */
  readonly fragments: ReadonlyMap<string, Element>;
  /** Whether an `<if>` or `<when>` is taken, given its test and those around it. */
  readonly takes: (test: string, around: readonly string[]) => boolean;
}

interface Place {
  readonly around: readonly string[];
  readonly including: readonly Element[];
  /** Fills in the properties of includes and the items of loops. */
  readonly substitute: (text: string) => string;
}

/** Two, so that nothing holds only for a list of one. */
const LOOP_TURNS = [0, 1];
const MOST_STEPS = 200_000;

/** The SQL that MyBatis would build from a statement's tag, for one choice of branches. */
export function expand(statement: Element, { fragments, takes }: Expansion): Run[] {
  let steps = 0;
  let length = 0;

  function contents(parent: Element, place: Place): Run[] {
    return parent.children.flatMap((child) => {
      const text = isElement(child) ? '' : place.substitute(child.text);
      length += text.length;
      if (++steps > MOST_STEPS || length > LONGEST_STATEMENT) {
        throw new UserError(`The mapper statement ${statement.attributes.id} expands to too much SQL.`);
      }
      if (!isElement(child)) return [{ ...child, text }];
      return [added(' ', child), ...tag(child, place), added(' ', child)];
    });
  }

  function branch(element: Element, place: Place): Run[] | undefined {
    const test = element.attributes.test?.trim() ?? '';
    return takes(test, place.around)
      ? contents(element, { ...place, around: [...place.around, test] })
      : undefined;
  }

  function tag(element: Element, place: Place): Run[] {
    switch (element.name) {
      case 'if':
        return branch(element, place) ?? [];
      case 'choose':
        for (const choice of element.children.filter(isElement)) {
          const runs = choice.name === 'when' ? branch(choice, place) : contents(choice, place);
          if (runs) return runs;
        }
        return [];
      case 'where':
        return trimmed(contents(element, place), element, { prefix: 'WHERE', prefixOverrides: 'AND|OR' });
      case 'set':
        return trimmed(contents(element, place), element, {
          prefix: 'SET',
          prefixOverrides: ',',
          suffixOverrides: ',',
        });
      case 'trim':
        return trimmed(contents(element, place), element, element.attributes);
      case 'foreach':
        return loop(element, place);
      case 'include':
        return include(element, place);
      case 'bind':
      case 'selectKey':
        return [];
      default:
        // Left in, so that the statement is refused at this place.
        return [added(`<${element.name}>`, element)];
    }
  }

  function loop(element: Element, place: Place): Run[] {
    const { open = '', close = '', separator = '', item, collection = 'list' } = element.attributes;
    const turns = LOOP_TURNS.flatMap((turn) => {
      const named = (text: string) =>
        text.replace(/#\{\s*(\w+)/g, (whole, name) => (name === item ? `#{${collection}[${turn}]` : whole));
      const runs = contents(element, { ...place, substitute: (text) => place.substitute(named(text)) });
      return turn === 0 ? runs : [added(` ${separator} `, element), ...runs];
    });
    return [added(`${open} `, element), ...turns, added(` ${close}`, element)];
  }

  function include(element: Element, place: Place): Run[] {
    const name = place.substitute(element.attributes.refid ?? '');
    const fragment = fragments.get(name);
    if (!fragment || place.including.includes(fragment) || place.including.length > 20) {
      return [added(`<include refid="${name}"/>`, element)];
    }
    const properties = new Map(
      element.children
        .filter(isElement)
        .map(({ attributes }) => [attributes.name, place.substitute(attributes.value ?? '')]),
    );
    const filled = (text: string) =>
      text.replace(/\$\{([\w.]+)\}/g, (whole, key: string) => properties.get(key) ?? whole);
    return contents(fragment, {
      ...place,
      including: [...place.including, fragment],
      substitute: (text) => place.substitute(filled(text)),
    });
  }

  return contents(statement, { around: [], including: [], substitute: (text) => text });
}

function added(text: string, by: Element): Run {
  return { text, start: by.start, end: by.start };
}

function trimmed(runs: readonly Run[], element: Element, options: Element['attributes']): Run[] {
  const text = runs.map((run) => run.text).join('');
  const body = text.trim().toUpperCase();
  if (body === '') return [];
  const words = (overrides = '') =>
    overrides
      .toUpperCase()
      .split('|')
      .map((each) => each.trim())
      .filter(Boolean);
  const apart = (pair: string) => !/^\w\w$/.test(pair);
  const leading = words(options.prefixOverrides).find(
    (word) => body.startsWith(word) && apart(body.slice(word.length - 1, word.length + 1)),
  );
  const trailing = words(options.suffixOverrides).find((word) => body.endsWith(word));
  const from = text.length - text.trimStart().length + (leading?.length ?? 0);
  const to = text.trimEnd().length - (trailing?.length ?? 0);
  // The line break keeps a closing `--` comment from swallowing what follows.
  return [
    added(`${options.prefix ?? ''} `, element),
    ...between(runs, from, to),
    added(`\n${options.suffix ?? ''}`, element),
  ];
}

/** The part of `runs` between two offsets of their joined text. */
export function between(runs: readonly Run[], from: number, to: number): Run[] {
  let offset = 0;
  return runs.flatMap((run) => {
    const before = Math.max(0, from - offset);
    offset += run.text.length;
    const after = Math.max(0, offset - to);
    if (before + after >= run.text.length) return [];
    const start = Math.min(run.start + before, run.end);
    return [
      {
        ...run,
        text: run.text.slice(before, run.text.length - after),
        start,
        end: Math.max(start, run.end - after),
      },
    ];
  });
}
