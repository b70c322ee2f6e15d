import type { Column as StoredColumn, Table, View } from '../catalog/catalog.js';
import type * as tree from '../sql/tree.js';
import type { Facts } from './facts.js';

/** One entry of a FROM clause, or the table that an INSERT fills. */
export interface Source {
  readonly node: tree.TableFactor;
  readonly block: tree.Block | tree.Insert;
  /** What the statement calls it: its alias, or else its name. */
  readonly name: tree.Name;
  /** Empty when the source is `unknown`. */
  readonly columns: readonly SourceColumn[];
  /** An outer join may fill it with NULLs. */
  readonly nullExtended: boolean;
  readonly table?: Table;
  readonly view?: View;
  readonly common?: tree.CommonTable;
  /** The query behind a derived table or a common table expression. */
  readonly query?: tree.Query;
  /** The query behind any of those or a view, with the facts of the text that it is in. */
  readonly body?: { readonly facts: Facts; readonly query: tree.Query };
  /** Its columns are not known. */
  readonly unknown?: boolean;
}

/** Compare these by identity: two uses of one table have different columns. */
export interface SourceColumn {
  readonly source: Source;
  readonly name: string;
  readonly position: number;
  readonly stored?: StoredColumn;
}

/** One column of a query's result. A set operation has those of its first branch. */
export interface Output {
  readonly name: string;
  readonly item?: tree.SelectItem | tree.Star;
  /** Undefined when it comes from `*`. */
  readonly expression?: tree.Expression;
  /** Set when it is a plain column. */
  readonly column?: SourceColumn;
}

/** What a name, or a position in GROUP BY or ORDER BY, stands for. */
export type Binding = { readonly column: SourceColumn; readonly output?: undefined } | OutputBinding;
export interface OutputBinding {
  readonly column?: SourceColumn;
  readonly output: Output;
  readonly query: tree.Query;
}
