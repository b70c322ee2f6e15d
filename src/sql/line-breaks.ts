export function lineBreaksIn(text: string): number {
  let count = 0;
  for (const pattern = /\r\n?|\n/g; pattern.test(text);) count++;
  return count;
}
