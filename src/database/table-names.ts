import type { Node } from '../sql/tree.js';
import { descendants, findAll } from '../sql/walk.js';

export interface TableName {
  /** By default the connection's database. */
  readonly schema?: string | undefined;
  readonly name: string;
}

/** Whether two names may be one table. A name with no schema matches that table in any. */
export function sameTable(one: TableName, other: TableName): boolean {
  const same = (left?: string, right?: string) =>
    !left || !right || left.toLowerCase() === right.toLowerCase();
  return same(one.name, other.name) && same(one.schema, other.schema);
}

/** The references to stored tables and views in a statement: those to common tables are left out. */
export function storedTableRefs(root: Node) {
  const visible = descendants(root).flatMap((owner) =>
    ('with' in owner ? owner.with : []).map((common) => ({
      key: common.name.key,
      // Inside its own definition the name still means the stored table, unless it is recursive.
      from: common.recursive ? common.start : common.end,
      to: owner.end,
    })),
  );
  return findAll(root, 'table').filter(
    ({ schema, name, start }) =>
      schema ?? !visible.some(({ key, from, to }) => key === name.key && from <= start && start < to),
  );
}

export function nameOf({ schema, name }: ReturnType<typeof storedTableRefs>[number]): TableName {
  return { schema: schema?.text, name: name.text };
}
