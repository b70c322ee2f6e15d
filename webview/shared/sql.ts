import { diffArrays } from 'diff';
import { RESERVED } from '../../src/sql/keywords.js';
import { type Token, tokenize } from '../../src/sql/lexer.js';
import { type Child, h } from './dom.js';
import './sql.css';

/** Past this many changed words, the two statements are shown without marks. */
const MOST_EDITS = 2000;
/** A token this short, such as a date, is not wrapped at its hyphens. */
const UNBROKEN = 24;

const CLASSES: Partial<Record<Token['kind'], string>> = {
  string: 'sql-string',
  number: 'sql-number',
  comment: 'sql-comment',
  hint: 'sql-hint',
  placeholder: 'sql-hint',
};

export function sqlBlock(sql: string): HTMLElement {
  return h('pre', { class: 'sql' }, coloured(sql, tokenize(sql)));
}

/** Two statements with the tokens that differ marked. */
export function sqlDiff(
  before: string,
  after: string,
  labels: { before: string; after: string },
): HTMLElement {
  const [old, fresh] = [tokenize(before), tokenize(after)];
  const changed = changedTokens(linesOf(before, old), linesOf(after, fresh));
  const side = (label: string, mark: 'del' | 'ins', sql: string, tokens: Token[]) =>
    h(
      'div',
      {},
      h('div', { class: 'muted' }, label),
      h('pre', { class: `sql ${mark}` }, coloured(sql, tokens, { mark, changed })),
    );
  return h(
    'div',
    { class: 'pair' },
    side(labels.before, 'del', before, old),
    side(labels.after, 'ins', after, fresh),
  );
}

/** One token, or a name with its qualifiers: marks that cut `o.id` in two are hard to read. */
interface Word {
  text: string;
  readonly tokens: Token[];
}

function linesOf(sql: string, tokens: readonly Token[]): Word[][] {
  const lines: Word[][] = [];
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1];
    if (!before || sql.slice(before.end, token.start).includes('\n')) lines.push([]);
    const line = lines.at(-1)!;
    if (line.length === 0 || (token.text !== '.' && before?.text !== '.'))
      line.push({ text: '', tokens: [] });
    line.at(-1)!.text += token.text;
    line.at(-1)!.tokens.push(token);
  }
  return lines;
}

/** Whole lines are matched first. By words alone, a moved subquery would make the lines around it look changed. */
function changedTokens(before: Word[][], after: Word[][]): Set<Token> {
  const same = (a: Word, b: Word) => a.text === b.text;
  const sameLine = (a: Word[], b: Word[]) =>
    a.length === b.length && a.every((word, at) => same(word, b[at]!));
  const hunks = diffArrays(before, after, { comparator: sameLine, maxEditLength: MOST_EDITS }) ?? [];
  const words = hunks.flatMap(({ added, removed, value }, at) => {
    const replacement = removed && hunks[at + 1]?.added ? hunks[at + 1]!.value : undefined;
    if (!replacement) return removed || (added && !hunks[at - 1]?.removed) ? value.flat() : [];
    const changes = diffArrays(value.flat(), replacement.flat(), {
      comparator: same,
      maxEditLength: MOST_EDITS,
    });
    return changes?.flatMap((change) => (change.added || change.removed ? change.value : [])) ?? [];
  });
  return new Set(words.flatMap(({ tokens }) => tokens));
}

function coloured(
  sql: string,
  tokens: Token[],
  marks?: { mark: 'del' | 'ins'; changed: Set<Token> },
): Child[] {
  const parts: Child[] = [];
  let run: HTMLElement | undefined;
  let copied = 0;
  for (const token of tokens) {
    const gap = sql.slice(copied, token.start);
    const name = RESERVED.has(token.key) ? 'sql-keyword' : CLASSES[token.kind];
    const classes = token.text.length <= UNBROKEN ? `${name} unbroken` : name;
    const node = name ? h('span', { class: classes }, token.text) : token.text;
    copied = token.end;
    if (run && marks?.changed.has(token)) run.append(gap, node);
    else {
      run = marks?.changed.has(token) ? h(marks.mark, {}, node) : undefined;
      parts.push(gap, run ?? node);
    }
  }
  return parts;
}
