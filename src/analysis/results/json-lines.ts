import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { UserError } from '../../support/errors.js';
import { linesOf } from './lines.js';
import type { RowSink } from './writer.js';

export async function readJsonLines(
  text: AsyncIterable<string>,
  { addColumn, addRow }: RowSink,
): Promise<void> {
  const positions = new Map<string, number>();
  let number = 0;
  for await (const line of linesOf(text)) {
    number++;
    if (!line.trim()) continue;
    // JSON.parse would round long numbers; a tree tells where each value's text is.
    const errors: ParseError[] = [];
    const tree = parseTree(line, errors, { disallowComments: true });
    if (tree?.type !== 'object' || errors.length > 0)
      throw new UserError(
        `line ${number} is not one JSON object. Each row must be valid JSON on a line of its own, with no array around the rows.`,
      );

    const row: (string | null)[] = Array.from(positions, () => null);
    for (const { children } of tree.children!) {
      const [key, value] = children as [Node, Node];
      const name = key.value as string;
      if (!positions.has(name)) positions.set(name, addColumn({ name }));
      const isOwnText = value.type === 'string' || value.type === 'null';
      row[positions.get(name)!] = isOwnText
        ? (value.value as string | null)
        : line.slice(value.offset, value.offset + value.length);
    }
    addRow(row);
  }
}
