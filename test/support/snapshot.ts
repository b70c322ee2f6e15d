import { runSql } from './client.js';

/** Every table's DDL and rows, to show that a database is exactly as it was. */
export async function stateOf(url: string) {
  const tables = await runSql<Record<string, string>>(url, 'SHOW TABLES');
  const state: Record<string, unknown> = {};
  for (const name of tables.map((row) => Object.values(row)[0]!)) {
    const [ddl, rows] = await runSql<object[]>(
      url,
      `SHOW CREATE TABLE \`${name}\`; SELECT * FROM \`${name}\``,
    );
    state[name] = { ddl, rows: rows!.map((row) => JSON.stringify(row)).sort() };
  }
  return state;
}
