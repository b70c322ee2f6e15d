import { expect, test } from 'vitest';
import { workIn } from '../../src/workload/app-log.js';

const read = (text: string) => workIn({ name: 'app.log', text }).statements;

test('a Rails log gives each shape once, without colours, sources or transactions', () => {
  const log = `Started GET "/patients" for 127.0.0.1
  \x1b[1m\x1b[36mTRANSACTION (0.1ms)\x1b[0m  \x1b[1m\x1b[35mBEGIN\x1b[0m
  \x1b[1m\x1b[36mPatient Load (41.2ms)\x1b[0m  \x1b[1m\x1b[34mSELECT * FROM p WHERE id = 1\x1b[0m
  ↳ app/controllers/patients_controller.rb:7:in \`index'
  Patient Load (0.3ms)  SELECT * FROM p WHERE id = 2
   (2.0ms)  SELECT COUNT(*)
FROM p

WHERE a = ?  [["a", 7]]
Completed 200 OK in 50ms (Views: 1.0ms | ActiveRecord: 43.5ms)`;
  expect(read(log)).toMatchObject([
    { line: 3, text: 'SELECT * FROM p WHERE id = 1' },
    { line: 6, text: 'SELECT COUNT(*)\nFROM p\n\nWHERE a = ?' },
  ]);
});

test('a Django log loses its timing and its arguments', () => {
  const log = "(0.041) SELECT id FROM p WHERE a = 'x'; args=('x',); alias=default\r\n[04/Jan/2027] GET /";
  expect(read(log)).toMatchObject([{ line: 1, text: "SELECT id FROM p WHERE a = 'x'" }]);
});

test('a log from a web page is read in spite of its no-break spaces', () => {
  expect(read('Load (1.0ms)  SELECT 1'.replaceAll(' ', '\u00a0'))).toMatchObject([{ text: 'SELECT 1' }]);
});

test('a MyBatis log gives its parameters as samples', () => {
  const stamp = '2027-01-04 10:00:01.123 DEBUG 4711 --- [exec-1] c.c.Mapper.find :';
  const log = `${stamp} ==>  Preparing: select id from p where a = ? and b <=> ? and c = ? and d = ?
${stamp} ==> Parameters: 007, or (so)(String), null, 7(Integer), 138(String)
${stamp} <==      Total: 1`;
  expect(read(log)).toMatchObject([{ params: { 1: "'007, or (so)'", 2: 'null', 3: '7', 4: "'138'" } }]);
});

test.each([
  ['Hibernate: ', 'binding parameter [1] as [VARCHAR] - [12]'],
  ['10:00:01 DEBUG org.hibernate.SQL       : ', 'binding parameter (1:VARCHAR) <- [12]'],
])('a formatted statement after %j is whole', (leadIn, binding) => {
  const sql = 'select\n        p1_0.id\n    from\n        p p1_0\n    where\n        p1_0.a=?';
  expect(read(`${leadIn}\n    ${sql}\no.h.orm.jdbc.bind : ${binding}`)).toEqual([
    { line: 2, text: sql, params: { 1: "'12'" } },
  ]);
});

test('SQL that only quotes a log is read as SQL', () => {
  const text = "-- Hibernate: select 1\nSELECT id FROM logs WHERE line = '(0.041) SELECT 2'";
  expect(workIn({ name: 'a.sql', text })).toMatchObject({ statements: [{ line: 2 }], schemas: [{ text }] });
});
