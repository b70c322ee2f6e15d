import type { Facts } from '../../../facts/facts.js';
import { mayBeNull } from '../../../facts/nulls.js';
import { typeOf } from '../../../facts/types.js';
import type { Expression } from '../../../sql/tree.js';
import { stringOf } from '../ranges/periods.js';

export const INTEGER = /^(0|-?[1-9]\d*)$/;

/** What a text is made of, from left to right. */
export function piecesOf(facts: Facts, node: Expression): Expression[] {
  const all = (nodes: readonly Expression[]) => nodes.flatMap((each) => piecesOf(facts, each));
  if (node.kind === 'binary' && node.operator === '||') return all([node.left, node.right]);
  if (node.kind === 'cast' && isPlainInteger(facts, node.operand)) {
    const [, length = '99'] = /^CHAR(?: \( (\d+) \))?(?: CHAR(?:ACTER )?SET UTF8\w*)?$/.exec(node.type) ?? [
      '',
      '0',
    ];
    return Number(length) >= 20 || /^USING UTF8/.test(node.type) ? [node.operand] : [node];
  }
  if (node.kind !== 'call') return [node];
  if (node.name === 'CONCAT') return all(node.args).filter((piece) => stringOf(piece) !== '');
  const [separator, ...parts] = node.args;
  // CONCAT_WS leaves out a NULL, and its separator too.
  const joins =
    node.name === 'CONCAT_WS' &&
    stringOf(separator) !== undefined &&
    !parts.some((part) => mayBeNull(facts, part));
  return joins ? all(parts.flatMap((part, at) => (at > 0 ? [separator!, part] : part))) : [node];
}

export function isPlainInteger(facts: Facts, node: Expression): boolean {
  const { family, zerofill } = typeOf(facts, node);
  return family === 'integer' && !zerofill && !!facts.columnOf(node);
}

/** For each piece, the parts of `text` that it can be. */
export function partsOf(facts: Facts, pieces: readonly Expression[], text: string): string[][] {
  const matches = (piece: Expression, part: string) =>
    stringOf(piece) === undefined
      ? !isPlainInteger(facts, piece) || INTEGER.test(part)
      : stringOf(piece)!.toLowerCase() === part.toLowerCase();
  const places = Array.from({ length: text.length + 1 }, (_, at) => at);
  const fits = (piece: Expression, start: number, end: number) =>
    start <= end && matches(piece, text.slice(start, end));
  const starts = [[0]];
  for (const piece of pieces)
    starts.push(places.filter((end) => starts.at(-1)!.some((start) => fits(piece, start, end))));
  let ends = [text.length];
  const parts: string[][] = [];
  for (const [at, piece] of [...pieces.entries()].reverse()) {
    const spans = starts[at]!.flatMap((start) =>
      ends.filter((end) => fits(piece, start, end)).map((end) => [start, end] as const),
    );
    parts.unshift(spans.map(([start, end]) => text.slice(start, end)));
    ends = [...new Set(spans.map(([start]) => start))];
  }
  return parts;
}
