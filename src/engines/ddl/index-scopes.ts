import { keywordOf, tableParts, valueOf, type Terms } from './terms.js';

const BEFORE_NAME = /^(CONSTRAINT|PRIMARY|UNIQUE|GLOBAL|LOCAL|CLUSTERED|FULLTEXT|SPATIAL|KEY|INDEX)$/;

/** The indexes that a CREATE TABLE marks GLOBAL or LOCAL, by lower-case name. */
export function declaredIndexScopes(createTable: string): Map<string, 'local' | 'global'> {
  const scopes = new Map<string, 'local' | 'global'>();
  for (const definition of tableParts(createTable).definitions) {
    const keywords = definition.map(keywordOf);
    if (
      !BEFORE_NAME.test(keywords[0] ?? '') ||
      !keywords.some((word) => /^(KEY|INDEX|UNIQUE)$/.test(word ?? ''))
    )
      continue;
    const name = keywords.includes('PRIMARY') ? 'primary' : nameOf(definition)?.toLowerCase();
    // PolarDB-X's clustered index is a global one; in TiDB the word follows the primary key's columns.
    const isGlobal = keywords.includes('GLOBAL') || keywords.slice(0, 2).includes('CLUSTERED');
    if (name && (isGlobal || keywords.includes('LOCAL'))) scopes.set(name, isGlobal ? 'global' : 'local');
  }
  return scopes;
}

/** An index with no name takes that of its first column. */
function nameOf(definition: Terms): string | undefined {
  const name = definition.find((term) => !BEFORE_NAME.test(keywordOf(term) ?? ''));
  return valueOf(name?.kind === 'group' ? name.terms[0] : name);
}
