const stepped = (letter: string, by: number) => String.fromCharCode(letter.charCodeAt(0) + by);

/** Text that sorts after all that starts with the prefix. Every collation here has digits in order, then letters. */
export function above(prefix: string): string | undefined {
  const [, head, last] = /^(.*)([0-9a-y])/is.exec(prefix) ?? [];
  return last && head + (last === '9' ? 'a' : stepped(last, 1));
}

/** Text that sorts before all that starts with the prefix. */
export function below(prefix: string): string | undefined {
  const [, head, last] = /^(.*)([1-9a-z])/is.exec(prefix) ?? [];
  return last && `${head}${/a/i.test(last) ? '9' : stepped(last, -1)}z`;
}

/** In the order of code points, the texts on either side of all that start with a prefix which ends outside ASCII. */
export function neighbours(prefix: string): [string, string] | undefined {
  const [, head, last] = /^(.*)([\u00a2-\ud7a3])$/s.exec(prefix) ?? [];
  return last ? [head + stepped(last, -1), head + stepped(last, 1)] : undefined;
}
