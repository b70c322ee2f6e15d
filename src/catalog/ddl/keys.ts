import type { Cursor } from '../../sql/parser/cursor.js';
import type { ForeignKey, Index, KeyPart } from '../catalog.js';
import type { Draft } from './draft.js';
import { groupAt, nameAt, namesAt, numberAt, relationAt } from './reading.js';

const KINDS: Record<string, Index['kind']> = {
  PRIMARY: 'primary',
  UNIQUE: 'unique',
  FULLTEXT: 'fulltext',
  SPATIAL: 'spatial',
  VECTOR: 'spatial',
};
/** Words that sharded dialects put before KEY or INDEX. */
const SCOPES = ['GLOBAL', 'LOCAL', 'CLUSTERED', 'COLUMNAR'];
const OPENERS = [
  'CONSTRAINT',
  'PRIMARY',
  'UNIQUE',
  'FULLTEXT',
  'SPATIAL',
  'KEY',
  'INDEX',
  'FOREIGN',
  'CHECK',
];
const NOT_HELD = ['NOVALIDATE', 'DISABLE'];

export function atKey(cursor: Cursor): boolean {
  const { key } = cursor.token;
  if (OPENERS.includes(key) || cursor.at('PERIOD', 'FOR')) return true;
  return (
    [...SCOPES, 'VECTOR'].includes(key) && ['KEY', 'INDEX', 'UNIQUE', ...SCOPES].includes(cursor.peek(1).key)
  );
}

/** Reads a key, a foreign key or a check into the draft. */
export function keyAt(cursor: Cursor, draft: Draft): void {
  if (cursor.at('PERIOD')) return void cursor.skipUntil(',');
  const named = cursor.accept('CONSTRAINT') && !OPENERS.includes(cursor.token.key);
  if (named) cursor.accept('IF', 'NOT', 'EXISTS');
  const constraint = named ? nameAt(cursor) : undefined;
  if (cursor.at('CHECK')) draft.checks.push(checkAt(cursor, constraint));
  else if (cursor.accept('FOREIGN', 'KEY')) foreignKeyAt(cursor, draft, constraint);
  else {
    const head = indexHeadAt(cursor);
    addIndex(draft, indexBodyAt(cursor, { ...head, name: head.name || (constraint ?? '') }));
  }
}

/** An index whose name is taken is refused by the server, or skipped under IF NOT EXISTS. */
export function addIndex(draft: Draft, index: Index): void {
  const name = index.name.toLowerCase();
  const taken = name && draft.indexes.some((each) => !each.implicit && each.name.toLowerCase() === name);
  if (!taken) draft.indexes.push(index);
}

/** Everything up to the key parts, or up to the ON of CREATE INDEX. */
export function indexHeadAt(cursor: Cursor): Pick<Index, 'kind' | 'name'> {
  let kind: Index['kind'] = 'plain';
  let local = false;
  for (let word; (word = cursor.acceptOneOf(...Object.keys(KINDS), ...SCOPES));) {
    kind = KINDS[word] ?? kind;
    local ||= word === 'LOCAL';
  }
  cursor.acceptOneOf('KEY', 'INDEX');
  cursor.accept('IF', 'NOT', 'EXISTS');
  const name = cursor.at('(') || cursor.at('USING') ? '' : nameAt(cursor);
  if (cursor.acceptOneOf('USING', 'TYPE')) cursor.next();
  if (kind === 'primary') return { kind, name: 'PRIMARY' };
  // A local unique key holds only within each shard.
  return { kind: local && kind === 'unique' ? 'plain' : kind, name };
}

export function indexBodyAt(cursor: Cursor, head: Pick<Index, 'kind' | 'name'>): Index {
  const parts = cursor.inParentheses(() => cursor.list(() => keyPartAt(cursor)));
  const options = cursor.skipUntil(',').map(({ key }) => key);
  const invisible = options.some(
    (key, at) => key === 'INVISIBLE' || (key === 'IGNORED' && options[at - 1] !== 'NOT'),
  );
  return { ...head, parts, ...(invisible && { invisible }) };
}

function keyPartAt(cursor: Cursor): KeyPart {
  const part: KeyPart = cursor.at('(') ? { expression: groupAt(cursor) } : { column: nameAt(cursor) };
  const length = cursor.at('(') ? cursor.inParentheses(() => numberAt(cursor)) : undefined;
  const descending = cursor.acceptOneOf('ASC', 'DESC') === 'DESC';
  return { ...part, ...(length && { length }), ...(descending && { descending }) };
}

export function checkAt(cursor: Cursor, name: string | undefined): Draft['checks'][number] {
  cursor.expect('CHECK');
  const condition = groupAt(cursor);
  const enforced = !cursor.accept('NOT', 'ENFORCED');
  cursor.accept('ENFORCED');
  return { name, condition, enforced };
}

function foreignKeyAt(cursor: Cursor, draft: Draft, name: string | undefined): void {
  cursor.accept('IF', 'NOT', 'EXISTS');
  const indexName = cursor.at('(') ? '' : nameAt(cursor);
  const columns = namesAt(cursor);
  const reference = referenceAt(cursor, draft);
  const held = !cursor.skipUntil(',').some(({ key }) => key === 'NOT' || NOT_HELD.includes(key));
  if (held) draft.foreignKeys.push({ name, columns, ...reference });
  const parts = columns.map((column) => ({ column }));
  draft.indexes.push({ name: name ?? indexName, kind: 'plain', parts, implicit: true });
}

/** With no columns named, `parentColumns` is empty, and means the parent's primary key. */
export function referenceAt(cursor: Cursor, draft: Draft): Omit<ForeignKey, 'columns'> {
  cursor.expect('REFERENCES');
  const parent = relationAt(cursor, draft.schema);
  const parentColumns = cursor.at('(') ? namesAt(cursor) : [];
  if (cursor.accept('MATCH')) cursor.next();
  const actions: { onDelete?: string; onUpdate?: string } = {};
  while (cursor.at('ON') && ['SET', 'NO', 'CASCADE', 'RESTRICT'].includes(cursor.peek(2).key)) {
    cursor.next();
    const event = cursor.next().key === 'DELETE' ? 'onDelete' : 'onUpdate';
    const first = cursor.next().key;
    actions[event] = first === 'SET' || first === 'NO' ? `${first} ${cursor.next().key}` : first;
  }
  return { parent, parentColumns, ...actions };
}
