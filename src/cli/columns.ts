import stringWidth from 'string-width';

const roomLeft = (cell: string, width: number) => ' '.repeat(Math.max(0, width - stringWidth(cell)));

export const rightAligned = (cell: string, width: number): string => roomLeft(cell, width) + cell;

/** Lines up cells as a terminal shows them: colours take no room, and Chinese takes twice as much. */
export function inColumns(
  rows: readonly (readonly string[])[],
  isRightAligned: (column: number) => boolean = () => false,
): string[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, stringWidth(row[at]!)), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, at) =>
        isRightAligned(at) ? rightAligned(cell, widths[at]!) : cell + roomLeft(cell, widths[at]!),
      )
      .join('  ')
      .trimEnd(),
  );
}
