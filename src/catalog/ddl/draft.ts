import { sameName, type Column, type ForeignKey, type Index, type Table } from '../catalog.js';

export interface Encoding {
  readonly charset?: string;
  readonly collation?: string;
}

/** A table while the statements that define it are being read. */
export interface Draft {
  readonly kind: 'table';
  schema?: string;
  name: string;
  columns: Column[];
  /** An index has an empty name until `settle` gives it one. */
  indexes: Index[];
  foreignKeys: ForeignKey[];
  checks: { name?: string; condition: string; enforced: boolean }[];
  encoding: Encoding;
  engine?: string;
  partitioned?: boolean;
  ddl: string;
}

const ENFORCING_ENGINES = new Set([undefined, 'innodb', 'ndb', 'ndbcluster']);

/** Does what the server does at the end of a statement: drops needless implicit indexes, and names the unnamed. */
export function settle(draft: Draft): void {
  const kept = draft.indexes.filter(
    (index, at, all) =>
      !index.implicit ||
      !all.some((other, otherAt) => {
        const outranks = !other.implicit || other.parts.length > index.parts.length || otherAt > at;
        return other !== index && outranks && startsWith(other, index);
      }),
  );
  const taken = new Set(kept.map(({ name }) => name.toLowerCase())).add('primary');
  draft.indexes = kept.map((index) => {
    if (index.name) return index;
    const stem = index.parts[0]?.column ?? 'functional_index';
    let name = stem;
    for (let suffix = 2; taken.has(name.toLowerCase()); suffix++) name = `${stem}_${suffix}`;
    taken.add(name.toLowerCase());
    return { ...index, name };
  });
  nameInSequence(draft.foreignKeys, `${draft.name}_ibfk_`);
  nameInSequence(draft.checks, `${draft.name}_chk_`);

  const primary = draft.indexes.find(({ kind }) => kind === 'primary')?.parts ?? [];
  draft.columns = draft.columns.map((column) =>
    column.nullable && primary.some((part) => sameName(part.column ?? '', column.name))
      ? { ...column, nullable: false }
      : column,
  );
}

function startsWith(index: Index, prefix: Index): boolean {
  if (index.kind === 'fulltext' || index.kind === 'spatial') return false;
  return prefix.parts.every(({ column }, at) => {
    const part = index.parts[at];
    return part?.column !== undefined && part.length === undefined && sameName(part.column, column ?? '');
  });
}

function nameInSequence<Item extends { name?: string }>(items: Item[], stem: string): void {
  const numbers = items.map(({ name }) =>
    name?.startsWith(stem) ? Number(name.slice(stem.length)) || 0 : 0,
  );
  let last = Math.max(0, ...numbers);
  items.forEach((item, at) => {
    if (item.name === undefined) items[at] = { ...item, name: `${stem}${++last}` };
  });
}

export function tableOf(draft: Draft): Table {
  const { kind, schema, name, columns, engine, partitioned, ddl } = draft;
  const spelled = (column: string) => columns.find((each) => sameName(each.name, column))?.name ?? column;
  const foreignKeys = ENFORCING_ENGINES.has(engine) ? draft.foreignKeys : [];
  return {
    kind,
    schema,
    name,
    columns,
    indexes: draft.indexes.map((index) => ({
      ...index,
      parts: index.parts.map((part) => (part.column ? { ...part, column: spelled(part.column) } : part)),
    })),
    foreignKeys: foreignKeys.map((key) => ({ ...key, columns: key.columns.map(spelled) })),
    checks: draft.checks.filter(({ enforced }) => enforced).map(({ condition }) => condition),
    engine,
    partitioned,
    ddl,
  };
}
