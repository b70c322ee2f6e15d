// Reads one line at a time, by the habits that Go, C, C++, Java, Rust and TypeScript share.
// A wrong guess only moves a line in the ranking.
import type { Source } from './source-index.js';

export const ROLES = ['definition', 'default', 'condition', 'message', 'use', 'caller', 'comment'] as const;
export type Role = (typeof ROLES)[number];

const COMMENT = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#\s)/;
const STRING = /"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w&<])'(?:[^'\\]|\\.)*'/g;
const STATEMENT =
  /^\s*(return|if|else|for|while|switch|case|match|new|throw|await|go|defer|delete|assert|catch|import|use|using)\b/;
const KEYWORD_FUNCTION = /\b(?:func(?:\s*\([^)]*\))?|fn|function\*?)\s+(\w+)\s*[(<[]/;
const TYPED_FUNCTION = /^\s*(?:[\w:<>,*&[\]]+\s+)*?[*&]*(?:\w+(?:<\w+>)?::)*(\w+)\s*\(/;
const CONDITION = /\b(if|while|switch|match|min|max|Min|Max)\b\s*(?!=)|\s([<>]=?|[=!]==?|&&|\|\|)(\s|$)/;
const CONSTANT_VALUE =
  /^\s*(?:[\w:.]+\()*\s*(-?\d|true\b|false\b|""|(?:\w+\.)?(?:Def|DEF|default|k[A-Z]|[A-Z_]{4,}\b))/;

/** Anything deeper is a function's local variable. */
const MEMBER_INDENT = 4;

export function isComment(line: string): boolean {
  return COMMENT.test(line);
}

export function stringsIn(line: string): string[] {
  return line.match(STRING) ?? [];
}

/** The line with its strings emptied and its comment cut. */
export function codeOf(line: string): string {
  return isComment(line)
    ? ''
    : line
        .replace(STRING, '""')
        .replace(/\/\/.*|\/\*.*?\*\//g, '')
        .trimEnd();
}

const indentOf = (line: string) => line.search(/\S/);

/** The name of the function whose body opens at this line, or within its parameter list's reach. */
export function functionAt(source: Source, number: number): string | undefined {
  const code = codeOf(source.line(number));
  const byKeyword = KEYWORD_FUNCTION.exec(code)?.[1];
  if (byKeyword) return code.endsWith(';') ? undefined : byKeyword;
  if (!code.includes('(') || STATEMENT.test(code) || /\.(go|rs)$/.test(source.fileOf(number).path))
    return undefined;

  const name = TYPED_FUNCTION.exec(code)?.[1];
  // With no type before it, a name is a definition only at the margin or as a whole method header.
  if (!name || (new RegExp(`^\\s+${name}\\b`).test(code) && !/^[^)]*\)(:.*)? \{$/.test(code)))
    return undefined;
  for (let next = number; next < number + 14; next++) {
    const [ending] = /[;{}]/.exec(codeOf(source.line(next))) ?? [];
    if (ending) return ending === '{' ? name : undefined;
  }
  return undefined;
}

export function roleOf(source: Source, number: number, name: string): Role {
  const line = source.line(number);
  const code = codeOf(line);
  const position = code.search(new RegExp(`\\b${name}\\b`));
  if (position < 0)
    return !isComment(line) && stringsIn(line).some((text) => text.includes(name)) ? 'message' : 'comment';

  const before = code.slice(0, position);
  const after = code.slice(position + name.length);
  const opened = functionAt(source, number);
  // A method of a type is part of its definition.
  if (opened === name || (opened && (/^func \(\w+ \*?$/.test(before) || after.startsWith(`::${opened}(`))))
    return 'definition';
  if (/\b(class|struct|enum|interface|trait|type|define)\s+$/.test(before) && !/^;/.test(after))
    return 'definition';

  const value = /^(?:\s*:?\s*[\w:<>[\]]+)?\s*:?=(?!=)(.*)|^:(?!:)(.*)|^[({](.*)/
    .exec(after)
    ?.slice(1)
    .join('');
  const declares = !STATEMENT.test(code) && /^[\w\s:<>,*&[\]#]*$/.test(before.replace(/^\s*pub\(\w+\)/, ''));
  if (declares && value && CONSTANT_VALUE.test(value) && !/^\(.*;$/.test(after)) return 'default';
  if (declares && /^\s*=\s*$/.test(after) && before.trim() && indentOf(line) <= MEMBER_INDENT)
    return 'default';
  if (/\b(Def[A-Z]|DEFAULT|kDefault)/.test(after) && !CONDITION.test(code)) return 'default';
  // A row that registers a setting holds its variable, then its default, and its name or help in quotes.
  if (/^, *(-?\d|true\b|false\b)/.test(after) && code.includes('""') && /^\s*\w*[({]/.test(code))
    return 'default';
  if (CONDITION.test(code) || /(&&|\|\||\s[<>]=?|[=!]=)$/.test(codeOf(source.line(number - 1))))
    return 'condition';
  if (after.startsWith('(')) return 'caller';

  const isField = before.trim() ? /^;$/.test(after) : /^\s+[\w*[\].]+(\s+"")?$/.test(after);
  const isTypedField = /^\??: ([A-Z][\w<>]*|[uif]\d+|usize|bool|number|string|boolean)[,;]$/.test(after);
  return declares && (isField || isTypedField) ? 'definition' : 'use';
}

/** The line that opens the function around this one, found by indentation. */
export function enclosingFunction(
  source: Source,
  number: number,
): { name: string; line: number } | undefined {
  const { first } = source.fileOf(number);
  let indent = Infinity;
  for (let above = number; above >= Math.max(first, number - 600) && indent > 0; above--) {
    const code = codeOf(source.line(above));
    if (!/^\s*[\w}]/.test(code) || /^\w+:$/.test(code) || indentOf(code) >= indent) continue;
    const name = functionAt(source, above);
    if (name) return { name, line: above };
    if (!/^\s*(\}.*\{|where)$/.test(code)) indent = indentOf(code);
  }
  return undefined;
}

/** The line on which the brackets opened at this line close, at most `limit` lines on. */
export function blockEnd(source: Source, number: number, limit: number): number {
  const last = Math.min(source.fileOf(number).last, number + limit);
  let depth = 0;
  for (let next = number; next < last; next++) {
    const code = codeOf(source.line(next));
    depth += (code.match(/[({]/g)?.length ?? 0) - (code.match(/[)}]/g)?.length ?? 0);
    const goesOn = /[=({&|]$/.test(code) || /^\s*[{:]/.test(source.line(next + 1));
    if (depth <= 0 && !goesOn) return next;
  }
  return last;
}

/** The first line of the comment and annotations above this line, at most `limit` lines up. */
export function commentStart(source: Source, number: number, limit: number): number {
  const first = Math.max(source.fileOf(number).first, number - limit);
  let start = number;
  while (start > first && (isComment(source.line(start - 1)) || /^\s*(#\[|@)/.test(source.line(start - 1))))
    start--;
  return start;
}
