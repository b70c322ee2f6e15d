import { groupsOf } from '../support/groups.js';
import type { ShardEvidence } from './shard-evidence.js';

export type TypeFamily =
  | 'integer'
  | 'decimal'
  | 'float'
  | 'bit'
  /** CHAR, VARCHAR and TEXT, unless their character set is binary. */
  | 'text'
  | 'binary'
  | 'enum'
  | 'set'
  | 'date'
  | 'datetime'
  | 'timestamp'
  | 'time'
  | 'year'
  | 'json'
  /** Spatial types, vectors, and anything unknown. */
  | 'other';

export interface ColumnType {
  readonly family: TypeFamily;
  /** In lower case with synonyms resolved: `int`, `tinyint`, `varchar`, `mediumtext`, `double`. */
  readonly name: string;
  /** Characters, bytes, bits or decimal digits. */
  readonly length?: number;
  /** Digits after the point, of a number or of the seconds. */
  readonly scale?: number;
  readonly unsigned?: boolean;
  readonly zerofill?: boolean;
  /** Inherited from the table or database. Undefined when the DDL leaves it to the server. */
  readonly charset?: string;
  /** Likewise. Undefined means the default of `charset`. */
  readonly collation?: string;
  readonly values?: readonly string[];
}

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  readonly nullable: boolean;
  readonly autoIncrement?: boolean;
  /** Left out of `*`. */
  readonly invisible?: boolean;
  /** SQL text, as are the other expressions here. */
  readonly default?: string;
  readonly onUpdate?: string;
  readonly generated?: { readonly expression: string; readonly stored: boolean };
}

/** A column, or with `expression` a functional key part. */
export interface KeyPart {
  readonly column?: string;
  readonly expression?: string;
  readonly length?: number;
  readonly descending?: boolean;
}

export interface Index {
  /** `PRIMARY` for the primary key. An unnamed index has the name that the server would give it. */
  readonly name: string;
  readonly kind: 'primary' | 'unique' | 'plain' | 'fulltext' | 'spatial';
  readonly parts: readonly KeyPart[];
  readonly invisible?: boolean;
  /** The server made it for a foreign key. */
  readonly implicit?: boolean;
}

export interface RelationName {
  readonly schema?: string;
  readonly name: string;
}

export interface ForeignKey {
  readonly name?: string;
  readonly columns: readonly string[];
  readonly parent: RelationName;
  readonly parentColumns: readonly string[];
  /** In upper case: `CASCADE`, `SET NULL`. */
  readonly onDelete?: string;
  readonly onUpdate?: string;
}

export interface ColumnStatistics {
  readonly distinct: number;
  readonly null_fraction: number;
  readonly top_fraction: number;
  /** By the text of a test that the statement makes on the column: the share of sampled rows that pass it. */
  readonly shares?: Readonly<Record<string, number>>;
}

export interface Statistics {
  readonly rows: number;
  /** By the column's name as the table spells it. */
  readonly columns: Readonly<Record<string, ColumnStatistics>>;
}

export interface Table extends RelationName {
  readonly kind: 'table';
  readonly columns: readonly Column[];
  readonly indexes: readonly Index[];
  /** Only those that the storage engine enforces. */
  readonly foreignKeys: readonly ForeignKey[];
  /** The enforced CHECK conditions. */
  readonly checks: readonly string[];
  /** The storage engine in lower case, when the DDL names one. */
  readonly engine?: string;
  readonly partitioned?: boolean;
  readonly hasTriggers?: boolean;
  /** The CREATE TABLE statement as written. */
  readonly ddl: string;
  readonly statistics?: Statistics;
  /** Only on an engine with shards. */
  readonly shards?: ShardEvidence;
}

export interface View extends RelationName {
  readonly kind: 'view';
  readonly columnNames?: readonly string[];
  /** The text of its SELECT. */
  readonly query: string;
  readonly ddl: string;
}

export type Relation = Table | View;

/** Column and index names ignore case everywhere. */
export const sameName = (one: string, other: string): boolean =>
  one === other || one.toLowerCase() === other.toLowerCase();

export const columnNamed = (table: Table, name: string): Column | undefined =>
  table.columns.find((column) => sameName(column.name, name));

/** A list of relations is indexed once, however many databases are used with it. */
const INDEXES = new WeakMap<readonly Relation[], Map<string, Relation[]>>();

function indexOf(relations: readonly Relation[]): Map<string, Relation[]> {
  const keyOf = ({ name }: Relation) => name.toLowerCase();
  if (!INDEXES.has(relations))
    INDEXES.set(relations, new Map(groupsOf(relations, keyOf).map((group) => [keyOf(group[0]!), group])));
  return INDEXES.get(relations)!;
}

export class Catalog {
  constructor(
    readonly relations: readonly Relation[] = [],
    /** Where a name with no schema is looked for first. */
    readonly database?: string,
    /** Whether the server takes `Orders` and `orders` for one name. Undefined when there is no server to tell. */
    readonly lowerCaseTableNames?: boolean,
  ) {}

  get tables(): Table[] {
    return this.relations.filter((relation) => relation.kind === 'table');
  }

  /**
   * The one relation that a name can mean, or undefined when there is none or several. The exact spelling wins, and
   * is the only one where the server is known to go by it.
   */
  find({ schema, name }: RelationName): Relation | undefined {
    const wanted = schema ?? this.database;
    const spelled = (group: Relation[], isExact: (relation: Relation) => boolean) =>
      this.lowerCaseTableNames === false || group.some(isExact) ? group.filter(isExact) : group;
    const named = indexOf(this.relations).get(name.toLowerCase()) ?? [];
    const inSchema = spelled(
      named.filter((each) => each.schema && wanted && sameName(each.schema, wanted)),
      (each) => each.schema === wanted,
    );
    const elsewhere = named.filter((each) => schema === undefined || each.schema === undefined);
    const unplaced = elsewhere.filter((each) => each.schema === undefined);
    const nearest = [inSchema, unplaced, elsewhere].find((group) => group.length > 0) ?? [];
    const [found, other] = spelled(nearest, (each) => each.name === name);
    return other ? undefined : found;
  }

  using(database: string | undefined): Catalog {
    return database === undefined || database === this.database
      ? this
      : new Catalog(this.relations, database, this.lowerCaseTableNames);
  }

  mapTables(change: (table: Table) => Table): Catalog {
    const relations = this.relations.map((each) => (each.kind === 'table' ? change(each) : each));
    return new Catalog(relations, this.database, this.lowerCaseTableNames);
  }
}
