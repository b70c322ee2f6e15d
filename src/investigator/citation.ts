/** Lines of one file, counted from 1, both ends included. */
export interface LineRange {
  readonly path: string;
  readonly start: number;
  readonly end: number;
}

export function formatCitation({ path, start, end }: LineRange): string {
  return start === end ? `${path}:${start}` : `${path}:${start}-${end}`;
}

/** Reads `path:line` or `path:lineA-lineB`, and nothing else. */
export function parseCitation(citation: string): LineRange | undefined {
  const [, path, start, end = start] = /^(.+):([1-9]\d*)(?:-([1-9]\d*))?$/.exec(citation) ?? [];
  return path && Number(start) <= Number(end) ? { path, start: Number(start), end: Number(end) } : undefined;
}

/** Whether the ranges, between them, hold every cited line. */
export function holds(ranges: readonly LineRange[], cited: LineRange): boolean {
  let next = cited.start;
  for (const { start, end } of ranges
    .filter(({ path }) => path === cited.path)
    .sort((a, b) => a.start - b.start)) {
    if (start <= next) next = Math.max(next, end + 1);
  }
  return next > cited.end;
}
