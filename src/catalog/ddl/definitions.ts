import { SqlError } from '../../sql/sql-error.js';
import { Catalog, sameName, type ForeignKey, type RelationName, type View } from '../catalog.js';
import { tableOf, type Draft, type Encoding } from './draft.js';

type Defined = Draft | View;

/** Everything defined so far. */
export class Definitions {
  /** The database in use. */
  database?: string;
  readonly databases = new Map<string, Encoding>();
  /** The table of each trigger, by the trigger's qualified name. */
  readonly triggers = new Map<string, Draft>();
  readonly #byName = new Map<string, Defined[]>();
  /** By lower-case name: the tables that have had a foreign key to it. */
  readonly #children = new Map<string, Set<Draft>>();

  constructor(private readonly lowerCaseTableNames?: boolean) {}

  get all(): Defined[] {
    return [...this.#byName.values()].flat();
  }

  encodingOf(schema: string | undefined): Encoding {
    return this.databases.get(schema ?? '') ?? {};
  }

  /** A name with no schema matches any schema, as files often hold only part of a session. */
  find({ schema, name }: RelationName): Defined | undefined {
    const named = this.#byName.get(name.toLowerCase()) ?? [];
    const placed = named.filter((each) => sameName(each.schema ?? '', schema ?? ''));
    const found = placed.length > 0 ? placed : named.filter((each) => !each.schema || !schema);
    const exact = found.filter((each) => each.name === name);
    return (
      exact.find((each) => each.schema === schema) ??
      exact[0] ??
      (this.lowerCaseTableNames === false ? undefined : found[0])
    );
  }

  table(name: RelationName): Draft {
    const found = this.find(name);
    if (found?.kind !== 'table') throw new SqlError(`No table ${name.name} is defined before it.`);
    return found;
  }

  /** The relation of exactly this name, which a new definition would replace. */
  exactly({ schema, name }: RelationName): Defined | undefined {
    return this.#byName.get(name.toLowerCase())?.find((each) => each.schema === schema && each.name === name);
  }

  add(defined: Defined): void {
    this.remove(this.exactly(defined));
    const key = defined.name.toLowerCase();
    this.#byName.set(key, [...(this.#byName.get(key) ?? []), defined]);
    if (defined.kind === 'table') this.noteKeysOf(defined);
  }

  /** Call this after giving a table a foreign key. */
  noteKeysOf(child: Draft): void {
    for (const { parent } of child.foreignKeys) {
      const key = parent.name.toLowerCase();
      this.#children.set(key, (this.#children.get(key) ?? new Set<Draft>()).add(child));
    }
  }

  remove(defined: Defined | undefined): void {
    if (!defined) return;
    const key = defined.name.toLowerCase();
    this.#byName.set(key, this.#byName.get(key)?.filter((each) => each !== defined) ?? []);
  }

  rename(defined: Defined, to: RelationName): void {
    if (defined.kind === 'table') {
      this.changeKeysTo(defined, (key) => ({ ...key, parent: to }));
      const follow = <Item extends { name?: string }>(item: Item): Item =>
        item.name?.startsWith(defined.name) && /^_(?:ibfk|chk)_/.test(item.name.slice(defined.name.length))
          ? { ...item, name: to.name + item.name.slice(defined.name.length) }
          : item;
      defined.foreignKeys = defined.foreignKeys.map(follow);
      defined.checks = defined.checks.map(follow);
    }
    this.remove(defined);
    this.add(Object.assign(defined, to));
  }

  /** Changes every foreign key whose parent is `parent`. */
  changeKeysTo(parent: Draft, change: (key: ForeignKey) => ForeignKey): void {
    for (const child of this.#children.get(parent.name.toLowerCase()) ?? []) {
      child.foreignKeys = child.foreignKeys.map((key) =>
        this.find(key.parent) === parent ? change(key) : key,
      );
      this.noteKeysOf(child);
    }
  }

  catalog(database: string | undefined): Catalog {
    const triggered = new Set(this.triggers.values());
    const relations = this.all.map((each) => {
      if (each.kind === 'view') return each;
      const foreignKeys = each.foreignKeys.flatMap((key) => this.#completed(key));
      return { ...tableOf({ ...each, foreignKeys }), hasTriggers: triggered.has(each) || undefined };
    });
    return new Catalog(relations, database, this.lowerCaseTableNames);
  }

  /** Nothing, when the key cannot be what the server enforces. */
  #completed(key: ForeignKey): ForeignKey[] {
    const parent = this.find(key.parent);
    if (parent?.kind !== 'table')
      return !parent && key.parentColumns.length === key.columns.length ? [key] : [];
    const primary = parent.indexes
      .find(({ kind }) => kind === 'primary')
      ?.parts.map(({ column }) => column ?? '');
    const parentColumns = (key.parentColumns.length > 0 ? key.parentColumns : (primary ?? [])).map(
      (wanted) => parent.columns.find(({ name }) => sameName(name, wanted))?.name ?? '',
    );
    return parentColumns.length === key.columns.length && !parentColumns.includes('')
      ? [{ ...key, parentColumns }]
      : [];
  }
}
