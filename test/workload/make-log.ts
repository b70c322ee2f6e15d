import { SHOP_CASES } from '../support/shop.js';

export const BANNER =
  '/usr/sbin/mysqld, Version: 8.4.2 (Source distribution). started with:\n' +
  'Tcp port: 3306  Unix socket: /tmp/mysql.sock\nTime                 Id Command    Argument\n';

/** One entry as MySQL writes it. */
export function entry(sql: string, seconds = 1, database?: string) {
  return (
    '# Time: 2025-03-01T10:00:00.000000Z\n# User@Host: app[app] @ localhost [127.0.0.1]  Id:    12\n' +
    `# Query_time: ${seconds.toFixed(6)}  Lock_time: 0.000002 Rows_sent: 3  Rows_examined: 1000\n` +
    `${database ? `use ${database};\n` : ''}SET timestamp=1740823200;\n${sql};\n`
  );
}

/** Model-written entries without end: the shop's statements and an application's chatter, with varied values. */
export function* entries(seed = 1) {
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const some = (make: () => string, separator: string) =>
    Array.from({ length: 1 + below(6) }, make).join(separator);
  const makers = [
    ...SHOP_CASES.map(
      ({ sql }) =>
        () =>
          sql.replace(/(?<![\w.'-])\d+(?![\w.'-])/g, () => String(1 + below(9000))),
    ),
    () => `SELECT * FROM orders WHERE id IN (${some(() => String(below(1e6)), ', ')})`,
    () =>
      `/* trace ${below(1e9)} */ select *\n  from   orders_${below(64)}\nwhere note = '订单 \\'${below(99)}'`,
    () => `INSERT INTO events (kind, at) VALUES ${some(() => `('k${below(9)}', NOW())`, ',')}`,
    () => `INSERT INTO tags VALUES ${some(() => `(${below(9)}, NULL)`, ', ')}`,
    () =>
      `UPDATE products SET price = ${below(2) ? '-' : ''}${below(99)}.5, active = ${below(2) ? 'TRUE' : 'false'} WHERE id = 0x1f`,
    () => `SELECT id FROM reviews ORDER BY id${below(2) ? ' ASC' : ''} LIMIT ${below(2) ? '5, ' : ''}10`,
    () => `${some(() => `SELECT id FROM customers WHERE id = ${below(99)}`, ' UNION ALL ')}`,
    () => `CALL refresh_totals(${some(() => '1', ', ')})`,
    () => 'COMMIT',
    () => '# administrator command: Quit',
  ];
  for (;;)
    yield entry(makers[below(makers.length)]!(), below(2_000_000) / 1e6, below(50) ? undefined : 'shop');
}
