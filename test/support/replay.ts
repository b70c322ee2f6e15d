import type { Connection } from 'mysql2/promise';

/** Numbers by value, and everything else as the server spells it. */
function spelled(value: unknown) {
  if (value === null) return null;
  const text = Buffer.isBuffer(value) ? value.toString('latin1') : String(value);
  return /^-?\d+\.\d+$/.test(text) ? text.replace(/\.?0+$/, '') : text;
}

/** What a statement returns, or for a write the tables that it leaves, once `witness` is loaded. All is rolled back. */
async function effectOn(client: Connection, witness: readonly string[], sql: string) {
  const rowsOf = async (select: string) => {
    const [rows] = await client.query({
      sql: select,
      rowsAsArray: true,
      typeCast: (field) => field.buffer(),
    });
    return Array.isArray(rows)
      ? (rows as unknown[][]).map((row) => JSON.stringify(row.map(spelled)))
      : undefined;
  };
  await client.query('BEGIN');
  try {
    for (const insert of witness) await client.query(insert);
    const rows = await rowsOf(sql).catch((error: { errno: number }) => [`error ${error.errno}`]);
    if (rows) return rows;
    const [tables] = await client.query({ sql: 'SHOW TABLES', rowsAsArray: true });
    const left = [];
    for (const [table] of tables as string[][])
      left.push(...(await rowsOf(`SELECT '${table}', t.* FROM \`${table}\` t`))!);
    return left.sort();
  } finally {
    await client.query('ROLLBACK');
  }
}

/** Loads a witness into real, empty tables with a plain driver, and says how two statements differ there. */
export async function replay(client: Connection, witness: readonly string[], one: string, other: string) {
  const [first, second] = [await effectOn(client, witness, one), await effectOn(client, witness, other)];
  if (String(first.toSorted()) !== String(second.toSorted())) return 'rows';
  return String(first) === String(second) ? undefined : 'order';
}
