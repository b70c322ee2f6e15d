import { diffArrays } from 'diff';
import { RESERVED } from '../../src/sql/keywords.js';
import { type Token, tokenize } from '../../src/sql/lexer.js';
import { type Child, h } from './dom.js';
import './sql.css';

/** Past this many changed tokens, the two statements are shown without marks. */
const MOST_EDITS = 2000;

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

function linesOf(sql: string, tokens: readonly Token[]): Token[][] {
  const lines: Token[][] = [];
  for (const [at, token] of tokens.entries()) {
    if (at === 0 || sql.slice(tokens[at - 1]!.end, token.start).includes('\n')) lines.push([]);
    lines.at(-1)!.push(token);
  }
  return lines;
}

/** Whole lines are matched first. By tokens alone, a moved subquery would make the lines around it look changed. */
function changedTokens(before: Token[][], after: Token[][]): Set<Token> {
  const same = (a: Token, b: Token) => a.text === b.text;
  const sameLine = (a: Token[], b: Token[]) =>
    a.length === b.length && a.every((token, at) => same(token, b[at]!));
  const hunks = diffArrays(before, after, { comparator: sameLine, maxEditLength: MOST_EDITS }) ?? [];
  return new Set(
    hunks.flatMap(({ added, removed, value }, at) => {
      const replacement = removed && hunks[at + 1]?.added ? hunks[at + 1]!.value : undefined;
      if (!replacement) return removed || (added && !hunks[at - 1]?.removed) ? value.flat() : [];
      const changes = diffArrays(value.flat(), replacement.flat(), {
        comparator: same,
        maxEditLength: MOST_EDITS,
      });
      return changes?.flatMap((change) => (change.added || change.removed ? change.value : [])) ?? [];
    }),
  );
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
    const node = name ? h('span', { class: name }, token.text) : token.text;
    copied = token.end;
    if (run && marks?.changed.has(token)) run.append(gap, node);
    else {
      run = marks?.changed.has(token) ? h(marks.mark, {}, node) : undefined;
      parts.push(gap, run ?? node);
    }
  }
  return parts;
}
