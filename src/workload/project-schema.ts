import { isDeepStrictEqual } from 'node:util';
import { mysql } from '../engines/mysql.js';
import { engineOfDdl } from '../engines/registry.js';
import type { NamedText } from '../optimizer/request.js';
import { tokenize, valueOf } from '../sql/lexer.js';
import { lineBreaksIn } from '../sql/line-breaks.js';
import type { Definition } from './file-definitions.js';

export interface Gathered {
  readonly sources: readonly NamedText[];
  /** Tables that equally near files define differently. A guess could make a rewrite wrong, so they are left out. */
  readonly ambiguous: readonly { table: string; paths: string[] }[];
}

/**
 * The schema for a statement in the file at `path`, whose `own` tables are taken as it gives them. Any other comes
 * from the nearest file that creates it, followed by its changes in the order of their paths, as migrations run.
 * With `sql`, only the tables that bear on it are kept.
 */
export function gather(
  path: string,
  own: readonly Definition[],
  others: readonly Definition[],
  sql?: string,
): Gathered {
  const settled = new Set(own.flatMap(({ action, table }) => (action === 'create' ? table : [])));
  const inOrder = new Intl.Collator('en', { numeric: true });
  const sorted = others
    .filter(({ table }) => !settled.has(table))
    .sort((a, b) => inOrder.compare(a.name, b.name));
  const nearness = ({ name }: Definition) => sharedFolders(path, name);

  const creates: Definition[] = [];
  const ambiguous: { table: string; paths: string[] }[] = [];
  /** For a table that several projects of the workspace create: how near a file must be to belong to this one. */
  const reach = new Map<string, number>();
  for (const rivals of createsByTable(sorted)) {
    const best = Math.max(...rivals.map(nearness));
    const nearest = rivals.filter((each) => nearness(each) === best);
    const [first] = nearest as [Definition];
    const agree = nearest.every(({ words }) => isDeepStrictEqual(words, first.words));
    if (agree) creates.push(first);
    else ambiguous.push({ table: first.table, paths: nearest.map(({ name }) => name) });
    if (!agree || nearest.length < rivals.length) reach.set(first.table, agree ? best : Infinity);
  }

  // A USE lasts until the next, so the tables that name no database go first.
  creates.sort((a, b) => inOrder.compare(a.database, b.database));
  // A DROP counts only where it makes room for a renamed table. Elsewhere it is a dump's or a tear-down script's.
  const renaming = new Set(sorted.flatMap(({ action, name }) => (action === 'rename' ? name : [])));
  const changes = sorted
    .filter(({ action, name }) => action !== 'create' && (action !== 'drop' || renaming.has(name)))
    .filter((each) => nearness(each) >= (reach.get(each.table) ?? 0));
  const all = [...creates, ...changes, ...own];
  if (sql === undefined) return { sources: scriptsOf(all), ambiguous };
  const names = relatedNames(all, sql);
  // One table that shows the engine stays, so that a table with no shard clause is still read as that engine's.
  const telling = all.find(({ text }) => engineOfDdl(text) !== mysql);
  return {
    sources: scriptsOf(all.filter((each) => each === telling || names.has(each.table))),
    ambiguous: ambiguous.filter(({ table }) => names.has(table)),
  };
}

/** The words of `sql`, and every table that a view, a foreign key or a rename links to one of them. */
function relatedNames(definitions: readonly Definition[], sql: string): Set<string> {
  const tables = new Set(
    definitions.flatMap(({ table, words, action }) => (action === 'rename' ? words : table)),
  );
  const links = new Map<string, string[]>();
  const link = (from: string, to: string) => links.get(from)?.push(to) ?? links.set(from, [to]);
  for (const { table, words } of definitions) {
    for (const word of words.filter((each) => tables.has(each))) {
      link(table, word);
      link(word, table);
    }
  }
  const names = new Set(tokenize(sql).map((token) => valueOf(token).toLowerCase()));
  for (const name of names) for (const linked of links.get(name) ?? []) names.add(linked);
  return names;
}

/** Neighbours from one file become one script, each on its own line, so that a warning names the right place. */
function scriptsOf(definitions: readonly Definition[]): NamedText[] {
  const scripts: { name: string; text: string }[] = [];
  let reached = 1;
  for (const { name, text, line } of definitions) {
    if (scripts.at(-1)?.name !== name || line < reached) {
      scripts.push({ name, text: '' });
      reached = 1;
    }
    scripts.at(-1)!.text += `${'\n'.repeat(line - reached)}${text};`;
    reached = line + lineBreaksIn(text);
  }
  return scripts;
}

/** For each table, the last CREATE of each file that has one. */
function createsByTable(definitions: readonly Definition[]): Definition[][] {
  const tables = new Map<string, Map<string, Definition>>();
  for (const each of definitions.filter(({ action }) => action === 'create')) {
    const key = `${each.database}.${each.table}`;
    tables.set(key, (tables.get(key) ?? new Map<string, Definition>()).set(each.name, each));
  }
  return [...tables.values()].map((files) => [...files.values()]);
}

function sharedFolders(a: string, b: string): number {
  const [left, right] = [a, b].map((path) => path.split(/[\\/]/).slice(0, -1)) as [string[], string[]];
  const parting = left.findIndex((folder, depth) => folder !== right[depth]);
  return parting < 0 ? left.length : parting;
}
