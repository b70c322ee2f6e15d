export function lineBreaksIn(text: string): number {
  let count = 0;
  for (const pattern = /\r\n?|\n/g; pattern.test(text);) count++;
  return count;
}

/** A file whose lines all end in CR, with LF in its place. */
export const withLineFeeds = (text: string): string =>
  text.includes('\n') ? text : text.replaceAll('\r', '\n');
