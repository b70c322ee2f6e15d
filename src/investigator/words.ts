/** Words that shape a question without naming anything in it. */
const FILLER = new Set(
  `a about actually affect affects after all an and any are as at be been before between but by called calls can cause
  causes code come comes control controls could decide decided decides default defined did do does each error exactly
  explain for from get gets happen happens has have how i if in into is it its make long makes many may me mean means might most much must my
  need needed needs no none not of often on one operator option or our over past raise raised raises returned returns s server set
  sets setting should show so source than that the their them then there these they this those to too under up use used
  user uses value variable was we were what when where whether which while who why will with work works would you
  allowed already also because become becomes being cannot consider considered contain contains determine determined else ever
  far had just like once only really same some something still such take takes until very way within without`.split(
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

/** Enough of a stem that `deleted`, `deletion` and `delete` meet. */
export function stemOf(word: string): string {
  return word
    .replace(/(?<=.{3})(ies|ied|ing|ed|es|(?<!s)s|e|y)$/, '')
    .replace(/(?<=.{4}[st])ion$/, '')
    .replace(/(?<=..)(.)\1$/, '$1');
}

/** Each line holds words that a question and the code may use for the same thing. */
const ALIKE = `
  max maximum largest longest biggest highest limit exceed
  min minimum smallest shortest lowest least
  size big large bytes length len
  count number num
  transaction txn trx tx
  operation op ops
  request req
  response resp
  statement stmt
  connection conn
  message msg
  parameter param
  configuration config
  synchronize sync fsync
  automatic automatically auto
  memory mem
  database db
  index idx
  sequence seq
  buffer buf
  temporary temp tmp
  directory dir
  statistics stats
  aggregate aggregation agg
  authentication auth
  allocate alloc
  replication repl
  interval period periodic
  timeout duration ttl
  reject refuse deny
  delete remove drop purge
  choose chosen pick
  write written wrote
  keep kept retain
  send sent
  compute calculate calc`
  .trim()
  .split('\n')
  .map((line) => line.trim().split(' ').map(stemOf));

/** The stems that may stand for a word in code, its own first. */
export function stemsLike(word: string): string[] {
  const stem = stemOf(word);
  return [...new Set([stem, ...(ALIKE.find((stems) => stems.includes(stem)) ?? [])])];
}

/** Ways of asking, and the word that code has for what they ask. */
const IMPLIED: readonly (readonly [RegExp, string])[] = [
  [/\bhow long\b/i, 'timeout'],
  [/\bhow often\b/i, 'interval'],
  [/\b(too|how|very) (many|much|far|big|large|deep)/i, 'max'],
];

export function impliedWords(question: string): string[] {
  return IMPLIED.filter(([asking]) => asking.test(question)).map(([, word]) => word);
}
