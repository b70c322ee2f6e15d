import { describe, expect, test } from 'vitest';
import { applyEdits } from '../../src/sql/edits.js';
import { fileEdit, fileOffset, statementsOfFile, workOfFile } from '../../src/sql/file.js';
import { parseStatement } from '../../src/sql/parse.js';
import { isSilenced } from '../../src/sql/silenced.js';

const plain = ({ text }: { text: string }) => text.replace(/\s+/g, ' ');
const CLEAN = "SELECT 名 FROM t WHERE a = ';'";

describe('each file gives the clean statement, on its line', () => {
  test.each([
    ['CRLF', `-- 注释\r\nSELECT 名\r\nFROM t\r\nWHERE a = ';';\r\n`, 2],
    ['CR alone', `-- note\r${CLEAN};\r`, 2],
    ['dashes with no space', `--注释 it's\n-----\n${CLEAN}`, 3],
    ['odd spaces', `\ufeffSELECT\u3000名\u00a0FROM t WHERE a = ';'`, 1],
    ['USE with no semicolon', `use shop\n${CLEAN};`, 2],
    ['EXPLAIN', `EXPLAIN FORMAT=JSON ${CLEAN}\\G`, 1],
    ['DESC', `DESC t; DESC ${CLEAN};`, 1],
    ['a code fence', `\`\`\`sql\n${CLEAN}\n\`\`\`\n`, 2],
    [
      'DELIMITER',
      `DELIMITER $$\nCREATE PROCEDURE p() BEGIN SELECT 1; END$$\nSET @a = @b$$\ndelimiter ;\n${CLEAN};`,
      5,
    ],
    [
      'a routine with no DELIMITER',
      `CREATE PROCEDURE p() BEGIN IF a THEN SELECT CASE WHEN b THEN 1 END; END IF; END;\n${CLEAN};`,
      2,
    ],
    [
      'a pasted session',
      `Welcome to the MySQL monitor.\nType 'help;' for help. It's free.\nmysql> use shop\nDatabase changed\n` +
        `mysql> SELECT 名\n    -> FROM t WHERE a = ';'\\G\n*** 1. row ***\n名: it's\n1 row in set (0.00 sec)\n\nmysql> `,
      5,
    ],
    ['a custom prompt', `root@db1 [shop]> ${CLEAN};\n+---+\n| 名 |\n+---+\n`, 1],
    ['a session that ends', `mysql> ${CLEAN};\nmysql> exit\nBye\n`, 1],
    [
      'SHOW CREATE TABLE before it',
      `mysql> show create table t\\G\nCreate Table: CREATE TABLE t (\n a INT)\nmysql> ${CLEAN};`,
      4,
    ],
    ["mysqldump's warning", `mysqldump: [Warning] Using a password is insecure.\n${CLEAN}`, 2],
    ['MySQL Shell', ` MySQL  db1:3306 ssl  shop  SQL > SELECT 名\n      -> FROM t WHERE a = ';';\n`, 1],
    ['mycli', `mysql root@db1:shop> ${CLEAN};\n1 row in set\nTime: 0.004s\n`, 1],
    ['a cancelled statement', `mysql> selec 1\n    -> \\c\nmysql> ${CLEAN};`, 3],
    ['arrows with no prompt', `SELECT 名\n    -> FROM t\n    -> WHERE a = ';';`, 1],
    ['a result with no prompt', `${CLEAN};\r\n+---+\r\n| it's |\r\n+---+\r\n1 row in set (0.00 sec)\r\n`, 1],
    [
      'vertical rows with no prompt',
      `SHOW SLAVE STATUS\\G\n***** 1. row *****\na: it's\n1 row in set\n${CLEAN}`,
      5,
    ],
    ['client commands', `source a.sql\ntee b.log\nwarnings\n\\W\n\\. c.sql\n${CLEAN};\nnotee\n`, 6],
    ['a quoted DELIMITER', `DELIMITER '$$'\nDO 1$$\n\\d //\nDO 2//\nDELIMITER;\n${CLEAN};DO 3`, 6],
    ["MariaDB's ANALYZE", `ANALYZE TABLE t UPDATE HISTOGRAM ON a; ANALYZE FORMAT=JSON ${CLEAN}`, 1],
    ['a JDBC call', `{call p(?)};\n${CLEAN}`, 2],
    ['one tag of a mapper', `<select id="a">\n${CLEAN}\n</select>`, 2],
    ['a prompt inside a comment', `/* as in\nmysql> SELECT 2;\n*/\n${CLEAN};`, 4],
    [
      'a slow log',
      `/usr/sbin/mysqld, Version: 8.4.2 (Source). started with:\nTcp port: 3306  Unix socket: /tmp/s\n` +
        `Time                 Id Command    Argument\n# Query_time: 2.1  Lock_time: 0.0\nuse shop;\nSET timestamp=17;\n${CLEAN};\n`,
      7,
    ],
    [
      'a dump',
      `/*M!999999\\- enable the sandbox mode */\n/*!40101 SET @OLD=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;\n` +
        `LOCK TABLES t WRITE;\nINSERT INTO t VALUES ('a\\';SELECT');\nDELIMITER ;;\n` +
        `/*!50003 CREATE*/ /*!50003 TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN DELETE FROM u; END */;;\nDELIMITER ;\n${CLEAN};`,
      8,
    ],
    ['a mapper', `<?xml version="1.0"?>\n<mapper><select id="a">\n${CLEAN}\n</select></mapper>`, 3],
  ])('%s', (_, text, line) => {
    expect(workOfFile(text).map((each) => [plain(each), each.line])).toEqual([[CLEAN, line]]);
  });
});

test('USE and SET lines hold for what follows', () => {
  const [first, second, third] = workOfFile(`
    USE \`my db\`; SET @Id = -5, @name := 'x', time_zone = '+08:00', sql_mode = CONCAT(@@sql_mode, ',ANSI_QUOTES');
    SELECT @ID, @name, "a\\";
    SET @id = RAND(), sql_mode = (SELECT REPLACE(@@sql_mode, 'ANSI_QUOTES', '')); SET GLOBAL time_zone = 'UTC';
    SELECT @id, @name;
    SET @@session.sql_mode = @old; \\u other
    SELECT 3`);
  expect(first).toMatchObject({
    text: 'SELECT @ID, @name, "a\\"',
    database: 'my db',
    variables: { '@id': '-5', '@name': "'x'" },
  });
  expect(first!.sqlMode).toMatch(/^ONLY_FULL_GROUP_BY.*,ANSI_QUOTES$/);
  expect(second).toMatchObject({ timeZone: '+08:00', mode: { ansiQuotes: false } });
  expect(second!.variables).toEqual({ '@name': "'x'" });
  expect(third).toMatchObject({ database: 'other', sqlMode: undefined, variables: undefined });
});

test("an arrow before a path is JSON's", () => {
  const sql = "SELECT doc\n    -> '$.a' FROM t";
  expect(workOfFile(sql)).toMatchObject([{ text: sql }]);
});

describe('MyBatis', () => {
  const mapper = (body: string) => `<mapper namespace="shop.Orders">\n${body}\n</mapper>`;

  test.each([
    ['entities', 'SELECT a FROM t WHERE b &lt; #{b} AND c &gt; 1'],
    ['CDATA', '<![CDATA[ SELECT a FROM t WHERE b < #{b} AND c > 1 ]]>'],
    ['CDATA in the middle', 'SELECT a FROM t WHERE b <![CDATA[<]]> #{b} AND c > 1'],
    ['CDATA at the end', 'SELECT a FROM t WHERE <![CDATA[ b < #{b} AND c > 1; ]]>'],
  ])('reads %s, points into the file and writes a rewrite back', (_, body) => {
    const text = mapper(`<select id="find">${body}</select>`);
    const [statement] = workOfFile(text);
    expect(plain(statement!)).toBe('SELECT a FROM t WHERE b < #{b} AND c > 1');
    expect(text.slice(fileOffset(statement!, statement!.text.indexOf('#{b}')))).toMatch(/^#\{b\}/);
    const rewrite = "SELECT 1 FROM t WHERE c < 2 && d <> ']]>'";
    expect(workOfFile(applyEdits(text, [fileEdit(statement!, rewrite)!])).map(plain)).toEqual([rewrite]);
  });

  test('takes branches apart, and offers no edit for them', () => {
    const statements = workOfFile(
      mapper(`<sql id="columns">\${as}.id</sql>
        <select id="search">SELECT <include refid="shop.Orders.columns"><property name="as" value="o"/></include> FROM o
          <where>
            <if test="kind == 1">AND a = #{a}</if><if test="kind == 2">OR b = #{b}</if>
            <if test="ids != null">AND id IN <foreach collection="ids" item="id" open="(" separator="," close=")">#{id}</foreach></if>
          </where>
        </select>`),
    );
    expect(statements.map(plain)).toEqual([
      'SELECT o.id FROM o WHERE a = #{a} AND id IN ( #{ids[0]} , #{ids[1]} )',
      'SELECT o.id FROM o WHERE a = #{a}',
      'SELECT o.id FROM o WHERE b = #{b}',
      'SELECT o.id FROM o WHERE id IN ( #{ids[0]} , #{ids[1]} )',
      'SELECT o.id FROM o',
    ]);
    expect(statements[2]).toMatchObject({ line: 3, mapper: { id: 'search', conditions: ['kind == 2'] } });
    expect(fileEdit(statements[0]!, 'SELECT 1')).toBeUndefined();
  });

  test('reads <set> and <choose>, and drops a choice that is not SQL', () => {
    const statements = workOfFile(
      mapper(`<update id="u">UPDATE t <set><if test="a">a = #{a},</if></set> WHERE id = 1</update>
        <delete id="d">DELETE FROM t WHERE <choose><when test="x">x</when><otherwise>y</otherwise></choose></delete>
        <insert id="i">INSERT INTO t VALUES (#{a})</insert><select id="o" databaseId="oracle">SELECT 1</select>`),
    );
    expect(statements.map(plain)).toEqual([
      'UPDATE t SET a = #{a} WHERE id = 1',
      'DELETE FROM t WHERE x',
      'DELETE FROM t WHERE y',
    ]);
  });

  test('names a fragment that is missing or includes itself', () => {
    const text = mapper(
      '<sql id="f"><include refid="f"/></sql><select id="s">SELECT <include refid="f"/> FROM t</select>',
    );
    expect(() => parseStatement(workOfFile(text)[0]!.text)).toThrow('<include>');
  });

  test('other XML has no statements', () => {
    expect(statementsOfFile('<project><select>SELECT 1</select></project>')).toEqual([]);
  });
});

test.each(['\n', '\r\n', '\r'])(
  'a comment silences rules for one statement or for the file, with %j',
  (end) => {
    const text = `-- shardwise-ignore-file RULE_F
    SELECT 1;
    -- shardwise-ignore RULE_A, RULE_B: the table is tiny
    -- and stays so
    SELECT 2;
    SELECT 3; # shardwise-ignore
    SELECT 4;`.replaceAll('\n', end);
    const silenced = (rule: string) => workOfFile(text).map((statement) => isSilenced(text, statement, rule));
    expect(silenced('RULE_B')).toEqual([false, true, true, false]);
    expect(silenced('RULE_C')).toEqual([false, false, true, false]);
    expect(silenced('RULE_F')).toEqual([true, true, true, true]);
  },
);
