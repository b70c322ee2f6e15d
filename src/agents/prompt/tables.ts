import type { Column, ColumnType, Index, Table } from '../../catalog/catalog.js';
import { tokenize, valueOf } from '../../sql/lexer.js';
import { quoteName, quoteString } from '../../sql/quote.js';
import { fenced } from '../../support/fenced.js';
import type { Brief, BriefRelation } from '../contracts.js';
import { firstOf, oneLine, roughly, titled, type Section } from './compose.js';

/** Past this many, the columns that only a `*` reaches are counted and not listed. */
const MOST_UNDER_STAR = 24;
const MOST_ENUM_VALUES = 12;

interface Detail {
  readonly columns: number;
  readonly indexes: number;
  readonly statistics?: boolean;
  readonly views?: boolean;
}
const DETAILS: readonly Detail[] = [
  { columns: 0, indexes: 1 },
  { columns: 16, indexes: 8 },
  { columns: 16, indexes: 8, statistics: true },
  { columns: 16, indexes: 8, statistics: true, views: true },
  { columns: 60, indexes: 24, statistics: true, views: true },
];

/** Built from the catalog and never from the DDL's text, so no comment, default or address reaches a model. */
export function tablesSection(brief: Brief, { statistics = true } = {}): Section {
  const words = tokenize(brief.sql, brief.mode).map((token) => valueOf(token, brief.mode).toLowerCase());
  // Filters, joins and ordering come after the select list, and matter more.
  const lastMention = new Map(words.map((word, at) => [word, at]));
  return DETAILS.filter((detail) => statistics || !detail.statistics || detail.views).map((detail) =>
    titled(
      'Tables (only the relevant columns and indexes; ? marks a nullable column)',
      brief.relations.flatMap((each) =>
        describe(each, lastMention, { ...detail, statistics: statistics && detail.statistics }),
      ),
    ),
  );
}

function describe({ relation, used }: BriefRelation, lastMention: Map<string, number>, detail: Detail) {
  if (relation.kind === 'view') {
    return [oneLine(`view ${quoteName(relation.name)}`), ...(detail.views ? [fenced(relation.query)] : [])];
  }
  const mention = (name: string) => lastMention.get(name.toLowerCase()) ?? -1;
  const wanted = new Set(
    used.filter((name) => used.length <= MOST_UNDER_STAR || mention(name) >= 0).map(lowerCase),
  );
  const indexes = relation.indexes.filter((index) => matters(index, wanted));
  const inKey = new Set(
    indexes.filter(isUnique).flatMap(({ parts }) => parts.map(({ column = '' }) => lowerCase(column))),
  );
  const isKey = ({ name }: Column) => Number(inKey.has(lowerCase(name)));
  const relevant = relation.columns.filter((column) => wanted.has(lowerCase(column.name)) || isKey(column));
  const kept = new Set(
    relevant
      .toSorted((a, b) => isKey(b) - isKey(a) || mention(b.name) - mention(a.name))
      .slice(0, detail.columns),
  );
  const foreignKeys = relation.foreignKeys.filter(
    ({ columns, parent }) =>
      columns.every((name) => wanted.has(lowerCase(name))) && mention(parent.name) >= 0,
  );
  const lines = [
    ...relevant.filter((column) => kept.has(column)).map((column) => columnLine(column, relation, detail)),
    ...firstOf(
      indexes.map((index) => indexLine(index, relation)),
      detail.indexes,
    ),
    ...foreignKeys
      .slice(0, detail.columns)
      .map(
        (key) =>
          `FOREIGN KEY ${names(key.columns)} -> ${quoteName(key.parent.name)} ${names(key.parentColumns)}`,
      ),
  ];
  return [heading(relation), ...lines.map((line) => ` ${line}`)].map(oneLine);
}

const lowerCase = (name: string) => name.toLowerCase();
const names = (columns: readonly string[]) => `(${columns.map(quoteName).join(', ')})`;
const isUnique = ({ kind }: Index) => kind === 'primary' || kind === 'unique';

function matters(index: Index, used: ReadonlySet<string>): boolean {
  if (index.invisible) return false;
  return index.kind === 'primary' || index.parts.some(({ column }) => !column || used.has(lowerCase(column)));
}

function heading({ name, columns, statistics, hasTriggers }: Table): string {
  const facts = [statistics && `${roughly(statistics.rows)} rows`, `${columns.length} columns`];
  return `${quoteName(name)}: ${[...facts, hasTriggers && 'has triggers'].filter(Boolean).join(', ')}`;
}

function columnLine({ name, type, nullable, generated }: Column, table: Table, detail: Detail): string {
  const spread = detail.statistics ? table.statistics?.columns[name] : undefined;
  const percent = (fraction: number) => `${roughly(fraction * 100)}%`;
  return [
    `${quoteName(name)} ${typeText(type)}${nullable ? '?' : ''}`,
    generated && `generated as ${generated.expression}`,
    spread && `${roughly(spread.distinct)} distinct`,
    spread && spread.null_fraction > 0 && `${percent(spread.null_fraction)} null`,
    spread && spread.top_fraction >= 0.2 && `commonest ${percent(spread.top_fraction)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

function typeText({ name, length, scale, unsigned, collation, values }: ColumnType): string {
  const quoted = values?.map((value) => quoteString(value));
  const sizes = quoted ? firstOf(quoted, MOST_ENUM_VALUES) : [length, scale].filter(Boolean);
  const sized = sizes.length > 0 ? `${name}(${sizes.join(',')})` : name;
  return [sized, unsigned && 'unsigned', collation].filter(Boolean).join(' ');
}

function indexLine({ name, kind, parts }: Index, table: Table): string {
  const keyParts = parts.map(
    ({ column, expression, length, descending }) =>
      `${column ? quoteName(column) : `(${expression})`}${length ? `(${length})` : ''}${descending ? ' DESC' : ''}`,
  );
  const label =
    kind === 'primary'
      ? 'PRIMARY KEY'
      : `${kind === 'plain' ? 'INDEX' : kind.toUpperCase()} ${quoteName(name)}`;
  const scope = table.shards?.indexes.find((index) => index.name === name)?.index_scope;
  return `${label} (${keyParts.join(', ')})${scope ? ` index_scope=${scope}` : ''}`;
}
