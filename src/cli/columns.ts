import stringWidth from 'string-width';

/** Lines up cells as a terminal shows them: colours take no room, and Chinese takes twice as much. */
export function inColumns(
  rows: readonly (readonly string[])[],
  isRightAligned: (column: number) => boolean = () => false,
): string[] {
  const sizes = rows.map((row) => row.map((cell) => stringWidth(cell)));
  const widths = (sizes[0] ?? []).map((_, at) => sizes.reduce((most, row) => Math.max(most, row[at]!), 0));
  return rows.map((row, line) =>
    row
      .map((cell, at) => {
        const room = ' '.repeat(widths[at]! - sizes[line]![at]!);
        return isRightAligned(at) ? room + cell : cell + room;
      })
      .join('  ')
      .trimEnd(),
  );
}
