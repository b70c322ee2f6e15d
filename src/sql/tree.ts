/** Offsets into the statement's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Name extends Span {
  /** Without quotes. */
  readonly text: string;
  /** In lower case. */
  readonly key: string;
}

interface Value<Kind extends string> extends Span {
  readonly kind: Kind;
  /** The span includes parentheses that only group, or the braces of an escape such as `{fn …}`. */
  readonly parenthesized?: true;
}

export interface Column extends Value<'column'> {
  readonly schema?: Name;
  readonly table?: Name;
  readonly name: Name;
}

export interface Literal extends Value<'literal'> {
  readonly type:
    | 'integer'
    | 'decimal'
    | 'float'
    | 'string'
    | 'hex'
    | 'bit'
    | 'null'
    | 'boolean'
    | 'date'
    | 'time'
    | 'timestamp';
  /** A number with every digit and its minus sign, a string without quotes, `1` or `0` for a boolean. */
  readonly value: string;
  /** From an introducer such as `_latin1`. */
  readonly charset?: string;
}

export interface Placeholder extends Value<'placeholder'> {
  /** As written: `?`, `?1`, `:name`, `%s`, `%(name)s` or `#{name}`. */
  readonly text: string;
  /** The span without any parentheses. */
  readonly token: Span;
}

export interface Variable extends Value<'variable'> {
  /** With its `@` or `@@`. */
  readonly name: string;
  /** The right side of `:=`. */
  readonly assigned?: Expression;
}

export interface And extends Value<'and'> {
  readonly terms: readonly Expression[];
}

export interface Or extends Value<'or'> {
  readonly terms: readonly Expression[];
}

export interface Not extends Value<'not'> {
  readonly operand: Expression;
}

export interface Unary extends Value<'unary'> {
  readonly operator: '-' | '+' | '~' | 'BINARY';
  readonly operand: Expression;
}

export type BinaryOperator =
  | ('+' | '-' | '*' | '/' | 'DIV' | '%')
  | ('|' | '&' | '^' | '<<' | '>>')
  /** `||` appears only under PIPES_AS_CONCAT. */
  | ('XOR' | '||' | '->' | '->>' | 'SOUNDS LIKE' | 'MEMBER OF');

export interface Binary extends Value<'binary'> {
  readonly operator: BinaryOperator;
  readonly left: Expression;
  readonly right: Expression;
}

export type ComparisonOperator = '=' | '<>' | '<' | '<=' | '>' | '>=' | '<=>';

export interface Comparison extends Value<'comparison'> {
  readonly operator: ComparisonOperator;
  readonly left: Expression;
  readonly right: Expression;
}

interface Test<Kind extends string> extends Value<Kind> {
  readonly operand: Expression;
  readonly negated: boolean;
}

export interface Is extends Test<'is'> {
  readonly test: 'NULL' | 'TRUE' | 'FALSE' | 'UNKNOWN';
}

export interface Between extends Test<'between'> {
  readonly low: Expression;
  readonly high: Expression;
}

export interface InList extends Test<'inList'> {
  readonly items: readonly Expression[];
}

export interface InQuery extends Test<'inQuery'> {
  readonly query: Query;
}

export interface Like extends Test<'like'> {
  readonly operator: 'LIKE' | 'REGEXP';
  readonly pattern: Expression;
  readonly escape?: Expression;
}

export interface Quantified extends Value<'quantified'> {
  readonly operand: Expression;
  readonly operator: ComparisonOperator;
  readonly quantifier: 'ANY' | 'ALL';
  readonly query: Query;
}

export interface Exists extends Value<'exists'> {
  readonly query: Query;
}

/** A query used as a value. Its span includes the parentheses; a query's own span never does. */
export interface Subquery extends Value<'subquery'> {
  readonly query: Query;
}

export interface Row extends Value<'row'> {
  readonly items: readonly Expression[];
}

export interface Case extends Value<'case'> {
  readonly operand?: Expression;
  readonly branches: readonly { readonly when: Expression; readonly result: Expression }[];
  readonly otherwise?: Expression;
}

/** CAST or CONVERT. */
export interface Cast extends Value<'cast'> {
  readonly operand: Expression;
  /** Upper-case tokens with one space between: `DECIMAL ( 10 , 2 )`, `CHAR`, `USING UTF8MB4`. */
  readonly type: string;
}

export interface Collate extends Value<'collate'> {
  readonly operand: Expression;
  readonly collation: string;
}

export interface Interval extends Value<'interval'> {
  readonly amount: Expression;
  readonly unit: string;
}

export interface Call extends Value<'call'> {
  /** In upper case. A stored function named with its schema is `SCHEMA.NAME`. */
  readonly name: string;
  /** Empty for `COUNT(*)`. */
  readonly args: readonly Expression[];
  readonly distinct: boolean;
  /** The words among the arguments, such as EXTRACT's unit, TRIM's side or GROUP_CONCAT's separator. */
  readonly detail: string;
  readonly orderBy: readonly OrderItem[];
  readonly over?: Window;
}

export type Default = Value<'default'>;

export type Expression =
  | (Column | Literal | Placeholder | Variable | Default)
  | (And | Or | Not | Unary | Binary | Comparison)
  | (Is | Between | InList | Like)
  | (InQuery | Quantified | Exists | Subquery)
  | (Row | Case | Cast | Collate | Interval | Call);

export interface Window extends Span {
  readonly kind: 'window';
  /** The name that a WINDOW clause gives it. */
  readonly name?: Name;
  /** The named window that it builds on. */
  readonly base?: Name;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  /** Upper-case tokens, as for a cast's type. Empty for the default frame. */
  readonly frame: string;
}

export interface OrderItem extends Span {
  readonly kind: 'orderItem';
  readonly expression: Expression;
  readonly descending: boolean;
}

export interface Limit extends Span {
  readonly kind: 'limit';
  readonly count: Literal | Placeholder;
  readonly offset?: Literal | Placeholder;
}

export interface SelectItem extends Span {
  readonly kind: 'selectItem';
  readonly expression: Expression;
  readonly alias?: Name;
}

export interface Star extends Span {
  readonly kind: 'star';
  readonly table?: Name;
}

export interface TableRef extends Span {
  readonly kind: 'table';
  readonly schema?: Name;
  readonly name: Name;
  readonly alias?: Name;
  readonly partitions: readonly Name[];
  readonly indexHints: readonly Span[];
}

export interface Derived extends Span {
  readonly kind: 'derived';
  readonly lateral: boolean;
  readonly query: Query;
  readonly alias: Name;
  readonly columns?: readonly Name[];
}

export interface JsonTable extends Span {
  readonly kind: 'jsonTable';
  readonly document: Expression;
  readonly alias: Name;
  readonly columns: readonly Name[];
}

export interface Join extends Span {
  readonly kind: 'join';
  /** A comma and CROSS JOIN are inner joins. */
  readonly type: 'inner' | 'left' | 'right';
  readonly style: 'join' | 'comma' | 'straight' | 'natural';
  /** The comma, or the words up to JOIN. */
  readonly keyword: Span;
  readonly left: From;
  readonly right: From;
  readonly on?: Expression;
  readonly using?: readonly Name[];
  /** The span includes parentheses around the join. */
  readonly parenthesized?: true;
}

export type TableFactor = TableRef | Derived | JsonTable;
export type From = TableFactor | Join;

export interface CommonTable extends Span {
  readonly kind: 'commonTable';
  readonly name: Name;
  readonly columns?: readonly Name[];
  readonly query: Query;
  /** Its WITH clause says RECURSIVE. */
  readonly recursive: boolean;
}

/** In the order they are written. `head` runs from the first keyword to the last item, assignment or table before FROM or WHERE. */
export const CLAUSES = [
  'with',
  'head',
  'from',
  'where',
  'groupBy',
  'having',
  'window',
  'orderBy',
  'limit',
] as const;
export type Clause = (typeof CLAUSES)[number];

interface Clauses<Kind extends string> extends Span {
  readonly kind: Kind;
  readonly with: readonly CommonTable[];
  readonly orderBy: readonly OrderItem[];
  readonly limit?: Limit;
  /** Each clause that is present, from its keyword to its end. */
  readonly clauses: Readonly<Partial<Record<Clause, Span>>> & { readonly head: Span };
}

interface Filtered<Kind extends string> extends Clauses<Kind> {
  /** SELECT, UPDATE or DELETE. */
  readonly keyword: Span;
  /** The optimizer hint comment after the keyword. */
  readonly hint?: Span;
  /** Words such as DISTINCT, STRAIGHT_JOIN or IGNORE. */
  readonly modifiers: readonly Name[];
  readonly where?: Expression;
}

export interface Select extends Filtered<'select'> {
  readonly distinct: boolean;
  readonly items: readonly (SelectItem | Star)[];
  readonly from?: From;
  readonly groupBy: readonly Expression[];
  readonly rollup: boolean;
  readonly having?: Expression;
  readonly windows: readonly Window[];
}

/** Branches joined by one operator. Mixed operators nest. */
export interface SetOperation extends Clauses<'setOperation'> {
  readonly operator: 'UNION' | 'INTERSECT' | 'EXCEPT';
  readonly all: boolean;
  readonly branches: readonly Query[];
  /** The words between each branch and the next. */
  readonly keywords: readonly Span[];
}

/** A query in parentheses of its own, and any ORDER BY or LIMIT after them. */
export interface Parenthesized extends Clauses<'parenthesized'> {
  readonly query: Query;
}

export interface Values extends Clauses<'values'> {
  readonly rows: readonly Row[];
}

export type Query = Select | SetOperation | Parenthesized | Values;

export interface Assignment extends Span {
  readonly kind: 'assignment';
  readonly column: Column;
  readonly value: Expression;
}

export interface Update extends Filtered<'update'> {
  readonly from: From;
  readonly assignments: readonly Assignment[];
}

export interface Delete extends Filtered<'delete'> {
  /** The tables that a multi-table DELETE names. Empty in the single-table form. */
  readonly targets: readonly Name[];
  readonly from: From;
}

/** INSERT … SELECT or REPLACE … SELECT. */
export interface Insert extends Span {
  readonly kind: 'insert';
  readonly replace: boolean;
  readonly modifiers: readonly Name[];
  readonly table: TableRef;
  readonly columns?: readonly Name[];
  readonly query: Query;
  readonly onDuplicate: readonly Assignment[];
}

/** What has a FROM and a WHERE. */
export type Block = Select | Update | Delete;
export type Root = Query | Update | Delete | Insert;
export type Node =
  (Root | From | Expression) | (SelectItem | Star | OrderItem | Limit | Window | CommonTable | Assignment);

export interface Statement {
  readonly text: string;
  readonly root: Root;
  /** Comments and hints, in order. */
  readonly comments: readonly Span[];
  /** In order of appearance. */
  readonly placeholders: readonly Placeholder[];
  /** FOR UPDATE, FOR SHARE and LOCK IN SHARE MODE, at any depth. */
  readonly locks: readonly Span[];
  /** An INTO clause. */
  readonly into?: Span;
  /** It uses a short form whose clauses are not in the text, so no edit may be made from the tree. */
  readonly shorthand?: 'TABLE' | 'GROUP BY … ASC/DESC';
  /** It holds `/*!`, so what runs depends on the server's version. The tree includes what is inside. */
  readonly executableComment: boolean;
  /** The assignments of a leading `SET STATEMENT … FOR`, with values as written. */
  readonly settings: readonly { readonly name: string; readonly value: string }[];
}
