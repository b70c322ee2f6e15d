import { Dice } from '../../src/gate/counterexample/data/dice.js';

const columns = (id: string, ref: string) => `
  id INT ${id}, ref INT ${ref}, n INT, m INT UNSIGNED NOT NULL, d DECIMAL(8,2), s VARCHAR(12),
  pad VARCHAR(12) COLLATE utf8mb4_general_ci NOT NULL, bin VARCHAR(12) COLLATE utf8mb4_bin, moment DATETIME(3), day DATE NOT NULL,
  e ENUM('low', 'high', 'boss') NOT NULL, KEY (ref, n), KEY (n), KEY (m), KEY (d), KEY (s), KEY (pad), KEY (bin), KEY (moment), KEY (day)`;

/** Four tables with the same columns, and every sort of key. */
export const SCHEMA = `
  CREATE TABLE a (${columns('PRIMARY KEY', 'UNIQUE')});
  CREATE TABLE b (${columns('PRIMARY KEY', 'NOT NULL')}, FOREIGN KEY (ref) REFERENCES a (id));
  CREATE TABLE c (${columns('PRIMARY KEY', 'NULL')}, FOREIGN KEY (ref) REFERENCES b (id));
  CREATE TABLE heap (${columns('NOT NULL', 'NULL')});`;

/**
 * A grammar. `<name>` is one of that entry's choices, `@` the table in hand, `^` the one around it, and `#` a table.
 * Between `{` and `}` a new table is in hand. A choice that leads deeper is passed over once there is enough.
 */
// prettier-ignore
const GRAMMAR: Record<string, string[]> = {
  op: ['=', '=', '<', '<=', '>', '>=', '<>'],
  not: ['', '', 'NOT '],
  int: ['0', '1', '2', '3', '7', '-1'],
  number: ['@.n', '@.n', '@.m', '@.d', '@.ref', '@.id'],
  text: ['@.s', '@.pad', '@.bin'],
  word: ["'a'", "'ab'", "'Ab'", "'a '", "'12'", "'a_'", "''"],
  time: ['@.moment', '@.day'],
  date: ["'2024-02-29'", "'2024-03-31'", "'2023-12-31'", "'2024-03-10 12:00:00'"],
  column: ['<number>', '<number>', '<text>', '<time>', '@.e'],
  direction: ['', ' DESC'],
  fold: ['COUNT(*)', 'COUNT(*)', 'COUNT(<number>)', 'SUM(<number>)', 'MAX(<number>)', 'MIN(<number>)', 'AVG(<number>)', 'COUNT(DISTINCT <column>)'],
  plain: [
    '<number> <op> <int>', '<number> = <int>', '<text> = <word>', '<time> <op> <date>', '<column> IS <not>NULL', "@.e = 'high'",
    '<number> <not>IN (1, 2, <int>)', '<number> <not>BETWEEN <int> AND 3', '@.n <op> @.m',
  ],
  wrapped: [
    '<number> + <int> <op> <int>', '<int> - <number> <op> <int>', '<number> * 2 <op> <int>', '<number> / 2 <op> <int>', 'ABS(<number>) <op> 2',
    'FLOOR(@.d) <op> <int>', 'ROUND(@.d) <op> <int>', 'COALESCE(<number>, <int>) <op> <int>', 'IFNULL(<text>, <word>) = <word>',
    'CASE WHEN <plain> THEN <number> ELSE <int> END <op> <int>', 'DATE(<time>) <op> <date>', 'YEAR(<time>) <op> 2024',
    '(YEAR(@.moment) = 2024 AND MONTH(@.moment) <op> 2)', "DATE_FORMAT(<time>, '%Y-%m') <op> '2024-02'", "<time> LIKE '2024-02%'",
    '<time> + INTERVAL 1 DAY <op> <date>', '<time> - INTERVAL 1 MONTH <op> <date>', 'DATEDIFF(<date>, <time>) <op> <int>',
    "DATE(<time>) <not>BETWEEN '2024-02-01' AND <date>", 'LEFT(<text>, 2) = <word>', 'SUBSTRING(<text>, 1, 1) = <word>', 'LOWER(<text>) = <word>',
    'UPPER(<text>) <not>LIKE <word>', '<text> = 12', 'CAST(<number> AS CHAR) = <word>', "CONCAT(@.s, '-', @.pad) = 'a-b-c'",
    '(@.n, @.id) <op> (<int>, <int>)', '(@.n = 1 OR @.n = <int>)', "@.e <op> 'high'",
  ],
  link: ['@.ref = ^.id', '@.ref = ^.id', '@.id = ^.ref', '@.id = ^.ref', '@.id = ^.id', '@.n = ^.n', '@.s = ^.s', '@.n = ^.s', '@.id <= ^.id', '@.n <op> ^.n', '(@.ref = ^.id OR @.n = ^.n)'],
  and: ['', ' AND <plain>', ' AND <condition>'],
  where: ['', ' WHERE <plain>', ' WHERE <condition>', ' WHERE <condition> AND <condition>'],
  scalar: [
    '{(SELECT <fold> FROM # @ WHERE <link><and>)}', '{(SELECT <fold> FROM # @ WHERE @.ref = ^.id<and>)}', '{(SELECT <fold> FROM # @<where>)}',
    '{(SELECT <number> FROM a @ WHERE @.id = ^.ref<and>)}', '{(SELECT <number> FROM b @ WHERE <link> ORDER BY <number><direction>, @.id LIMIT 1)}',
  ],
  condition: [
    '<plain>', '<wrapped>', '<wrapped>', '<wrapped>', 'NOT (<condition>)', '(<condition> OR <condition>)', '(<plain> OR <plain>)',
    '((@.n = 1 AND <plain>) OR (@.n = 1 AND <condition>))', '<not>EXISTS {(SELECT 1 FROM # @ WHERE <link><and>)}',
    '<number> <not>IN {(SELECT <number> FROM # @<where>)}', '<text> <not>IN {(SELECT <text> FROM # @<where>)}',
    '@.id IN {(SELECT @.ref FROM # @<where> GROUP BY @.ref HAVING <fold> <op> <int>)}', '<scalar> <op> <int>', '<number> <op> <scalar>',
    '<number> <op> ANY {(SELECT <number> FROM # @<where>)}', '<number> <op> ALL {(SELECT <number> FROM # @ WHERE <link>)}',
  ],
  item: ['<column>', '<column>', '<scalar>', '(<condition>)'],
  kind: ['JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN'],
  source: ['#', '#', '#', '{(SELECT * FROM # @<where>)}', '{(SELECT DISTINCT * FROM # @)}', '{(SELECT * FROM b @ ORDER BY <column>, @.id LIMIT 3)}', '({SELECT * FROM # @<where>} UNION ALL {SELECT * FROM # @})'],
  join: [
    '', '', ' {<kind> <source> @ ON <link><and>}', ' {<kind> <source> @ ON <link> {<kind> # @ ON <link><and>}}',
    ' {<kind> (SELECT ref, COUNT(*) AS k, MAX(n) AS top FROM # GROUP BY ref) @ ON @.ref = ^.id}',
  ],
  page: ['', '', ' ORDER BY <column><direction>', ' ORDER BY <column><direction>, @.id LIMIT 2', ' ORDER BY @.id<direction> LIMIT 1000, 10', ' LIMIT 2'],
  having: ['', ' HAVING <fold> <op> <int>', ' HAVING @.ref <op> <int>'],
  select: ['{SELECT @.id, <number> AS x FROM # @<where>}'],
  statement: [
    '{SELECT @.id, <item> AS x FROM # @ WHERE <condition><and><page>}', '{SELECT @.id, <item> AS x FROM <source> @<join><where><page>}',
    '{SELECT @.* FROM # @<join><where><page>}', '{SELECT DISTINCT <column> AS x FROM # @<join><where>}',
    '{SELECT <fold> AS x, <fold> AS y FROM <source> @<join><where>}', '{SELECT @.ref, <fold> AS x FROM # @<join><where> GROUP BY @.ref<having>}',
    '{SELECT @.id, <scalar> AS x, <scalar> AS y FROM # @<where><page>}',
    '{SELECT @.id, {<column> AS x FROM # ^ <kind> <source> @ ON <link><and><where>}<page>}',
    '{SELECT @.id, {<fold> AS x, COUNT(@.id) AS y FROM # ^ <kind> # @ ON <link><and>}<where> GROUP BY @.id}',
    '{SELECT @.id, {@.n AS x FROM # ^ <kind> # @ ON <link>} WHERE (<plain> OR <plain>)<page>}',
    '{SELECT @.id FROM # @ {LEFT JOIN # @ ON <link><and> WHERE <column> IS NULL}}',
    '<select> UNION <select>', '<select> UNION ALL <select> ORDER BY x, id LIMIT 1, 2', '{SELECT COUNT(*) AS x FROM (<select> UNION ALL <select>) @}',
    '{SELECT @.id FROM (SELECT id, ref, n, ROW_NUMBER() OVER (PARTITION BY ref ORDER BY n<direction>, id) AS k FROM #) @ WHERE @.k <op> 1 AND @.ref <op> <int>}',
    '{UPDATE # @ SET @.n = <item> IS NULL WHERE <condition>}', '{UPDATE # @ SET @.d = <scalar><where>}', '{DELETE @ FROM # @ WHERE <condition><and>}',
  ],
};

const DEEPEST = 7;

/** The same statement for the same seed. The server may still refuse it, as it does an UPDATE that reads its own table. */
export function statementFor(seed: number): string {
  const dice = new Dice(seed);
  const aliases: string[] = [];
  let count = 0;
  const expand = (text: string, depth: number): string =>
    text.replace(/<([a-z]+)>|[{}@^#]/g, (symbol, name?: string) => {
      if (name) {
        const choices = GRAMMAR[name]!;
        return expand(
          depth > DEEPEST || count > 3 ? dice.pick(choices.slice(0, 2)) : dice.pick(choices),
          depth + 1,
        );
      }
      if (symbol === '{') aliases.push(`t${count++}`);
      if (symbol === '}') aliases.pop();
      if (symbol === '#') return dice.pick(['a', 'a', 'b', 'b', 'c', 'c', 'heap']);
      return symbol === '@' ? aliases.at(-1)! : symbol === '^' ? aliases.at(-2)! : '';
    });
  return expand('<statement>', 0);
}
