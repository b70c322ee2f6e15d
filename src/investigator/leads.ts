import { isPeripheral } from './source-files.js';
import type { Name, Source } from './source-index.js';
import { codeOf, enclosingFunction, isComment, stringsIn } from './syntax.js';
import { identifiersIn, isFiller, wordsOf } from './words.js';

/** An identifier worth reading about, and from 0 to 1 how surely it stands for the term. */
export interface Lead {
  readonly name: Name;
  readonly weight: number;
}

/** A name on more lines than this belongs to more than one thing. */
const MAX_FOLLOWED_LINES = 120;
/** Unless it shares words with the name that led to it. */
const MAX_RELATED_LINES = 1500;
const HOPS = 3;
const LEADS_PER_HOP = 6;
const PRODUCT_PREFIX = /(db|sql|kv)$/;
const DECORATION = /^(k|m|g|s|def|default|get|is|opt|srv|physical|exec|executor|operator|iterator)$/;

/** Identifiers that spell the words in any case style, alone or inside a longer name. */
function spellings(source: Source, words: readonly string[]): Lead[] {
  const wanted = words.join('');
  const leads = source.names(new RegExp(words.join('_*'), 'gi')).flatMap((name) => {
    const parts = wordsOf(name.text);
    const start = parts.findIndex((_, from) =>
      parts.some((_, to) => parts.slice(from, to + 1).join('') === wanted),
    );
    if (start < 0) return [];
    const bare = parts.join('').replace(wanted, ' ');
    const extra = parts.filter((part) => bare.includes(part) && !words.includes(part));
    const penalty = extra.reduce((product, part) => product * (DECORATION.test(part) ? 0.9 : 0.6), 1);
    return [{ name, weight: penalty }];
  });
  return leads.sort((a, b) => b.weight - a.weight).slice(0, 24);
}

/** The identifiers for a term as users write it, such as `section.some-setting`, `Type::method` or `HashJoin_12`. */
export function namesFor(source: Source, term: string): Lead[] {
  const last = term.replace(/\(\)$/, '').split(/\.|::/).at(-1)!;
  const words = wordsOf(last);
  if (!/[a-z]/i.test(last) || /[^\w\s@:.()-]/.test(term)) return [];

  const spelled = spellings(source, words);
  // Where a name is written as the user wrote it, IndexLookUp and IndexLookup are likely two things.
  const isExact = ({ name }: Lead) => name.text.includes(last.slice(1));
  const minded = /[a-z][A-Z]/.test(last) && spelled.some(isExact);
  const whole = spelled.map((lead) =>
    minded && !isExact(lead) ? { ...lead, weight: lead.weight * 0.6 } : lead,
  );
  if (whole.length === 0 && /_\d+$/.test(last)) return namesFor(source, last.replace(/_\d+$/, ''));
  if (whole.length === 0 && !PRODUCT_PREFIX.test(words[0]!)) return [];
  return /^[a-z\d]+[_-]/i.test(last) ? [...whole, ...unprefixed(source, words)] : whole;
}

/** Users see the prefix of a product or a component, as in innodb_io_capacity, that the source may leave off. */
function unprefixed(source: Source, words: readonly string[]): Lead[] {
  const isProduct = PRODUCT_PREFIX.test(words[0]!);
  return [1, 2].flatMap((dropped) => {
    const [fewest, share] = isProduct && dropped === 1 ? [2, 0.8] : [3, 0.6];
    if (words.length - dropped < fewest) return [];
    return spellings(source, words.slice(dropped))
      .filter(({ name }) => name.lines.length <= MAX_FOLLOWED_LINES)
      .map(({ name, weight }) => ({ name, weight: weight * share }));
  });
}

/**
 * Lines whose strings spell a message. What the server filled in is unknown, so a string counts by how
 * much of its own fixed text the message repeats.
 */
export function messageLines(source: Source, message: string): { line: number; fit: number }[] {
  const tokens = identifiersIn(message);
  const pairs = (words: string[]) =>
    words.slice(1).map((word, position) => `${words[position]} ${word}`.toLowerCase());
  const wanted = new Set(pairs(tokens));
  const rarest = [...new Set(tokens.filter((token) => !isFiller(token)))]
    .slice(0, 24)
    .map((token) => source.names(new RegExp(`\\b${token}\\n`, 'gi')).flatMap(({ lines }) => [...lines]))
    .filter((lines) => lines.length > 0)
    .sort((a, b) => a.length - b.length)
    .slice(0, 5);

  const found = [...new Set(rarest.flat())].flatMap((line) => {
    const text = source.line(line);
    if (isComment(text)) return [];
    const fits = stringsIn(text).map((literal) => {
      if (literal.toLowerCase().includes(message.toLowerCase())) return 1;
      const own = pairs(identifiersIn(literal.replace(/%[-#.\d]*l*\w|\\\w|\$?\{[^}]*\}/g, ' ')));
      const shared = own.filter((pair) => wanted.has(pair)).length;
      return shared < 2 ? 0 : (shared / own.length) * Math.min(1, 0.4 + shared / 5);
    });
    const fit = Math.max(0, ...fits);
    return fit >= 0.5 ? [{ line, fit }] : [];
  });
  // Words that many strings repeat are a subject, not a message.
  const rivals = (fit: number) => found.filter((other) => other.fit >= fit).length;
  return found
    .sort((a, b) => b.fit - a.fit)
    .slice(0, 100)
    .map(({ line, fit }) => ({ line, fit: fit * Math.min(1, 8 / rivals(fit)) }));
}

/** The names that a line ties to the one it mentions: where the value goes, and where its default comes from. */
function linkedNames(source: Source, number: number, mentioned: string | undefined): string[] {
  const line = source.line(number);
  const above = codeOf(source.line(number - 1));
  const code = (/[=(:]$/.test(above) && !/^\s*(case|default)\b/.test(above) ? above : '') + codeOf(line);
  const below = [1, 2, 3].map((step) => codeOf(source.line(number + step)));
  const assigned = (text: string) =>
    /^[^=(]*?(\w+)(?:\s*:\s*[\w&<>' ]+|\s+string)?\s*:?=(?!=)/.exec(text)?.[1] ??
    /^[\s:,]*(\w+)(?::(?!:)|\(.*\),$)/.exec(text)?.[1] ??
    /^\s*[:,]\s*(\w+)[({].*[)}]$/.exec(text)?.[1];

  if (/^\s*case\b[^,]*:$/.test(code)) return below.flatMap((text) => assigned(text) ?? []).slice(0, 1);
  if (/^\s*(#\[|@)/.test(line)) return identifiersIn(below[0]!.replace(/[:=;].*/, '')).slice(-1);
  if (/`\w+:"/.test(line)) return identifiersIn(code).slice(0, 1);
  if (/^\s*(if|for|while|switch|assert)\b/.test(code)) return [];
  if (/^\s*return\b/.test(code)) return [enclosingFunction(source, number)?.name ?? ''];

  // A pair of names in quotes makes one an alias of the other.
  const quoted = stringsIn(line).map((text) => text.slice(1, -1));
  if (quoted.length === 2 && quoted.includes(mentioned ?? '') && quoted.every((text) => /^\w+$/.test(text)))
    return quoted;

  // A call may register a setting by its name and the field that holds it.
  const fields = Array.from(code.matchAll(/,\s*(?:&|\w+(?:\.|->))+(\w+)\s*[,)]/g), ([, field]) => field!);
  if (mentioned === undefined && /^\s*[\w.]+\(""/.test(code) && fields.length > 0) return fields;

  // A table row or a macro that registers a setting names its variable and default.
  if (/^\s*\{|\bstatic\b.*\(|^\s*[A-Z_]{6,}\(|\b[rR]egister\w*\(/.test(code) && !assigned(code)) {
    const row = /[;}],?$/.test(code) ? code : code + below.join(' ');
    const variables = row.matchAll(
      /(?:&|_VAR\(|SYSVAR_\w+\(\s*\w+,\s*)(\w+)|\b((?:Def(?:ault)?[A-Z]|DEFAULT_)\w+)/g,
    );
    return Array.from(variables, ([, variable, constant]) => variable ?? constant!);
  }
  const target = assigned(code);
  if (!target) return [];
  return target === mentioned
    ? (code.match(/\b(Def[A-Z]|DEF|k[A-Z]|[dD]efault[A-Z]|[A-Z]+_[A-Z])\w+/g) ?? [])
    : [target];
}

/** Follows a setting from the name that users see to the variables that hold it, a few assignments deep. */
export function follow(
  source: Source,
  start: readonly Lead[],
  messages: readonly { line: number; fit: number }[],
): Lead[] {
  const leads = new Map<string, Lead>();
  for (const lead of start) if (!leads.has(lead.name.text)) leads.set(lead.name.text, lead);

  const mentionsOf = (found: readonly Lead[]) =>
    found
      .filter(({ name, weight }) => weight >= 0.5 && name.lines.length <= MAX_RELATED_LINES)
      .flatMap(({ name, weight }) => Array.from(name.lines, (line) => ({ line, weight, name: name.text })));
  let mentions: { line: number; weight: number; name?: string }[] = [
    ...mentionsOf(start),
    ...messages.map(({ line, fit }) => ({ line, weight: fit })),
  ];

  for (let hop = 0; hop < HOPS; hop++) {
    const weights = new Map<string, number>();
    const related = new Set<string>();
    for (const { line, weight, name } of mentions) {
      if (isPeripheral(source.fileOf(line).path)) continue;
      for (const linked of linkedNames(source, line, name)) {
        if (wordsOf(linked).length < 2) continue;
        const shared = wordsOf(linked).filter((word) => wordsOf(name ?? '').includes(word)).length;
        if (shared > 1) related.add(linked);
        weights.set(linked, Math.max(weights.get(linked) ?? 0, weight * (shared || !name ? 0.85 : 0.65)));
      }
    }
    const found = [...weights]
      .filter(([text, weight]) => weight > (leads.get(text)?.weight ?? 0))
      .sort((a, b) => b[1] - a[1])
      .slice(0, 3 * LEADS_PER_HOP)
      .flatMap(([text, weight]) => {
        const name = source.name(text);
        const limit = related.has(text) ? MAX_RELATED_LINES : MAX_FOLLOWED_LINES;
        return name && name.lines.length <= limit ? [{ name, weight }] : [];
      })
      .slice(0, LEADS_PER_HOP);
    for (const lead of found) leads.set(lead.name.text, lead);
    mentions = mentionsOf(found);
  }
  return [...leads.values()];
}
