/** Words that shape a question without naming anything in it. */
const FILLER = new Set(
  `a about actually affect affects after all an and any are as at be been before between but by called calls can cause
  causes code come comes control controls could decide decided decides default defined did do does each error exactly
  explain for from get gets happen happens has have how i if in into is it its make long makes many may me mean means might most much must my
  need needed needs no none not of often on one operator option or our over past raise raised raises returned returns s server set
  sets setting should show so source than that the their them then there these they this those to too under up use used
  user uses value variable was we were what when where whether which while who why will with work works would you`.split(
    /\s+/,
  ),
);

export function identifiersIn(text: string): string[] {
  return text.match(/[A-Za-z_]\w{1,99}/g) ?? [];
}

/** `maxWALSize`, `max_wal_size` and `max-wal-size` all give max, wal, size. */
export function wordsOf(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

export function isFiller(word: string): boolean {
  return FILLER.has(word.toLowerCase());
}

/** Enough of a stem that `deleted`, `deletes` and `delete` meet. */
export function stemOf(word: string): string {
  return word.replace(/(?<=.{3})(ies|ied|ing|ed|es|(?<!s)s|e|y)$/, '').replace(/(?<=..)(.)\1$/, '$1');
}

export function stemsOf(text: string): string[] {
  return wordsOf(text).map(stemOf);
}
