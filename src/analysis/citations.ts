const CITATION = /#row-(\d+)/g;

export function citedRows(text: string): number[] {
  return [...new Set(Array.from(text.matchAll(CITATION), ([, row]) => Number(row)))];
}

/** Takes out each citation of a row that the call was not shown. */
export function checkCitations(
  text: string,
  wasShown: (row: number) => boolean,
): { text: string; rejected: number } {
  let rejected = 0;
  const checked = text.replace(CITATION, (citation, row: string) => {
    if (wasShown(Number(row))) return citation;
    rejected++;
    return '[unverified row]';
  });
  return { text: checked, rejected };
}
