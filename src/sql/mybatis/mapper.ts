import { uniqBy } from 'es-toolkit';
import { lineBreaksIn } from '../line-breaks.js';
import type { SqlMode } from '../mode.js';
import { parseStatement } from '../parse.js';
import { splitScript, type ScriptStatement } from '../script.js';
import { SqlError } from '../sql-error.js';
import { between, expand, type Expansion } from './expand.js';
import { isElement, readXml, type Element, type Run } from './xml.js';

const STATEMENT_TAGS = new Set(['select', 'update', 'delete', 'insert']);
const MOST_VARIANTS = 16;

type Unplaced = Omit<ScriptStatement, 'line'>;

/** The statements of a MyBatis mapper or of tags copied from one, and none for any other XML. */
export function mapperStatements(source: string, mode: SqlMode): ScriptStatement[] {
  const top = readXml(source);
  const mapper = top.find(({ name }) => name === 'mapper');
  const tags = mapper?.children.filter(isElement) ?? top.filter(({ attributes }) => attributes.id);
  const fragments = new Map<string, Element>();
  for (const tag of tags.filter(({ name }) => name === 'sql')) {
    fragments
      .set(`${tag.attributes.id}`, tag)
      .set(`${mapper?.attributes.namespace}.${tag.attributes.id}`, tag);
  }
  let line = 1;
  let counted = 0;
  return tags
    .filter(({ name, attributes }) => STATEMENT_TAGS.has(name) && isForMysql(attributes.databaseId))
    .flatMap((tag) => variantsOf(tag, fragments, mode))
    .map((statement) => {
      line += lineBreaksIn(source.slice(counted, statement.start));
      counted = statement.start;
      return { ...statement, line };
    });
}

function isForMysql(databaseId: string | undefined): boolean {
  return databaseId === undefined || /mysql|maria|tidb|tdsql|oceanbase|polar/i.test(databaseId);
}

/**
 * Branches may exclude each other, so they are never all pasted together. The variants are: every branch
 * about a parameter of its own, then each branch alone, then none.
 */
function variantsOf(tag: Element, fragments: Expansion['fragments'], mode: SqlMode): Unplaced[] {
  const choices = [[] as string[]];
  const seen = new Set<string>();
  const alone: Unplaced[] = [];
  const variant = (wanted: (test: string, around: readonly string[]) => boolean) => {
    const taken = new Set<string>();
    const takes: Expansion['takes'] = (test, around) => {
      if (!seen.has(test)) choices.push([...around, test]);
      seen.add(test);
      return wanted(test, around) && Boolean(taken.add(test));
    };
    const runs = expand(tag, { fragments, takes });
    return statementsIn(tag, runs, [...taken], mode);
  };

  const claimed = new Map<string, string>();
  const together = variant((test, around) => {
    const parameter = /[A-Za-z_][\w.]*/.exec(test)?.[0] ?? test;
    if (!claimed.has(parameter)) claimed.set(parameter, test);
    return claimed.get(parameter) === test || around.includes(claimed.get(parameter)!);
  });
  if (seen.size === 0) return together;
  for (let next = 1; next < choices.length && next < MOST_VARIANTS - 1; next++) {
    alone.push(...variant((test) => choices[next]!.includes(test)));
  }
  const all = [...together, ...alone, ...variant(() => false)];
  const distinct = uniqBy(all, ({ text }) => text);
  // Some choices, such as a SET with nothing in it, are ones that the application never makes.
  const readable = distinct.filter((each) => isReadable(each));
  return readable.length > 0 ? readable : distinct.slice(0, 1);
}

function isReadable({ text, mode }: Unplaced): boolean {
  try {
    return Boolean(parseStatement(text, mode));
  } catch (error) {
    // SQL pasted in by ${…} is a real variant, to be reported as unknown.
    if (error instanceof SqlError) return text.includes('${');
    throw error;
  }
}

function statementsIn(tag: Element, runs: readonly Run[], conditions: string[], mode: SqlMode): Unplaced[] {
  const dynamic = tag.children.some(isElement);
  return splitScript(runs.map(({ text }) => text).join(''), mode).map((statement) => {
    const own = between(runs, statement.start, statement.end);
    let offset = 0;
    const placed = own.map(({ text, start }) => ({
      offset: (offset += text.length) - text.length,
      fileOffset: start,
    }));
    const [first, last] = [own[0]!, own.at(-1)!];
    const mapper = { id: tag.attributes.id ?? '', conditions, runs: placed };
    if (dynamic) return { ...statement, start: tag.start, end: endOf(tag), mapper };
    // The span must start and end on the same side of a CDATA section's markers.
    const written = first.cdata ? 'cdata' : 'text';
    const end = last.end + (last.cdata && !first.cdata ? closingLength(runs, last) : 0);
    const fits = !first.cdata || last.cdata;
    return {
      ...statement,
      start: first.start,
      end,
      mapper: { ...mapper, written: fits ? written : undefined },
    };
  });
}

/** How far past a run's end its CDATA section ends. */
function closingLength(runs: readonly Run[], last: Run): number {
  return runs.find(({ end, cdata }) => cdata && end >= last.end)!.end + ']]>'.length - last.end;
}

function endOf(node: Element | Run): number {
  if (!isElement(node)) return node.end;
  const last = node.children.at(-1);
  return last ? endOf(last) : node.start;
}
