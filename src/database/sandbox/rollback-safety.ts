import type { Localized } from '../../support/language.js';
import { unlessRefused } from '../failures.js';
import type { Session } from '../session.js';
import { isTable } from '../statistics.js';
import type { TableName } from '../table-names.js';
import { askWhereStored } from './spider-shards.js';

const TRANSACTIONAL = "'InnoDB', 'RocksDB', 'TokuDB'";

const OBSTACLES = {
  engine: (name) => ({
    en: `The storage engine of ${name} cannot roll a write back.`,
    zh: `${name} 的存储引擎无法回滚写入。`,
  }),
  trigger: (name) => ({
    en: `${name} has a trigger, whose effects a rollback may not undo.`,
    zh: `${name} 上有触发器，回滚未必能撤销其效果。`,
  }),
  counter: (name) => ({
    en: `The write could move a counter of ${name} (AUTO_INCREMENT or a sequence), and a rollback does not move it back.`,
    zh: `该写入可能推进 ${name} 的计数器（AUTO_INCREMENT 或序列），回滚不会将其复原。`,
  }),
  unknown: (name) => ({
    en: `The account cannot see the engine or the triggers of ${name}, so a rollback cannot be trusted.`,
    zh: `该账号看不到 ${name} 的存储引擎或触发器，无法确信回滚完整。`,
  }),
} satisfies Record<string, (name: string) => Localized>;

/** A table that a statement writes to. */
interface WrittenTable extends TableName {
  /** The columns that get a value: every one for an INSERT. */
  readonly assigns: readonly string[] | 'all';
}

/** Why a rollback might not leave a table exactly as it was. Undefined when it would. */
export async function rollbackObstacle(
  session: Session,
  table: WrittenTable,
): Promise<Localized | undefined> {
  const obstacle = seesTriggers(session, table) ? await unlessRefused(obstacleOf(session, table)) : 'unknown';
  return obstacle === 'none' ? undefined : OBSTACLES[obstacle ?? 'unknown'](table.name);
}

async function obstacleOf(session: Session, table: WrittenTable): Promise<keyof typeof OBSTACLES | 'none'> {
  const counters = await session.query(
    `SELECT COLUMN_NAME AS name FROM information_schema.COLUMNS
     WHERE ${isTable(table)} AND (EXTRA LIKE '%auto_increment%' OR COLUMN_DEFAULT LIKE '%nextval(%')`,
  );
  const { assigns } = table;
  if (counters.some(({ name }) => assigns === 'all' || assigns.includes(name?.toLowerCase() ?? '')))
    return 'counter';

  const triggers = (each: TableName) =>
    `SELECT 1 FROM information_schema.TRIGGERS WHERE ${isTable(each, 'EVENT_OBJECT')}`;
  if ((await session.query(triggers(table))).length > 0) return 'trigger';
  const answers = await askWhereStored(
    session,
    table,
    (
      each,
    ) => `SELECT CASE WHEN EXISTS (${triggers(each)}) THEN 'trigger' WHEN ENGINE IN (${TRANSACTIONAL}) THEN 'none' END
      FROM information_schema.TABLES WHERE ${isTable(each)}`,
  );
  if (answers.length === 0) return 'unknown';
  return answers.includes('trigger') ? 'trigger' : answers.includes(undefined) ? 'engine' : 'none';
}

/** The server hides a table's triggers from an account without the TRIGGER privilege. */
function seesTriggers({ environment }: Session, { schema = environment.database, name }: TableName): boolean {
  const scopes = ['*.*', `${schema}.*`, `${schema}.${name}`];
  return environment.privileges.some((grant) => {
    const [privileges = '', scope = ''] = grant.split(' ON ');
    return /\b(ALL PRIVILEGES|TRIGGER)\b/.test(privileges) && scopes.includes(scope.replace(/[`"\\]/g, ''));
  });
}
