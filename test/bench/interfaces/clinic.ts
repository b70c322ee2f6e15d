import { range } from 'es-toolkit';

// A model-written application of any size: each ward has the same three tables under names of its own.

export const wardSchema = (ward: number) => `
CREATE TABLE patients_${ward} (
  id INT PRIMARY KEY, name VARCHAR(60) NOT NULL, city VARCHAR(30) NOT NULL, born DATE NOT NULL, insurer INT
);
CREATE TABLE visits_${ward} (
  id INT PRIMARY KEY, patient_id INT NOT NULL, doctor INT NOT NULL, state VARCHAR(12) NOT NULL,
  seen_at DATETIME NOT NULL, notes VARCHAR(200), KEY (patient_id), KEY (seen_at)
);
CREATE TABLE bills_${ward} (
  id INT PRIMARY KEY, visit_id INT NOT NULL, amount DECIMAL(9, 2) NOT NULL, paid_on DATE, KEY (visit_id)
);`;

export const clinicSchema = (wards: number) => range(wards).map(wardSchema).join('');

/** Fills ward 0. */
export const wardRows = (visits: number) => `
SET cte_max_recursion_depth = ${visits};
INSERT INTO visits_0 WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${visits})
  SELECT i, 1 + CRC32(i) % ${visits / 10}, i % 97, ELT(1 + CRC32(-i) % 4, 'booked', 'done', 'billed', 'missed'),
    '2022-01-01' + INTERVAL i * ${1e8 / visits} SECOND, MD5(i) FROM n;
INSERT INTO patients_0 SELECT id, notes, CONCAT('city ', id % 40), '1950-01-01' + INTERVAL id % 20000 DAY, NULLIF(id % 9, 0)
  FROM visits_0 WHERE id <= ${visits / 10};
INSERT INTO bills_0 SELECT id, id, id % 997, IF(id % 7, DATE(seen_at), NULL) FROM visits_0 WHERE state = 'billed';
ANALYZE TABLE patients_0, visits_0, bills_0;`;

const SHAPES: ((w: number, n: number) => string)[] = [
  (w, n) =>
    `SELECT p.name, v.seen_at FROM patients_${w} p JOIN visits_${w} v ON v.patient_id = p.id WHERE DATE(v.seen_at) = '2023-05-04' AND v.doctor > ${n}`,
  (w, n) =>
    `SELECT p.id FROM patients_${w} p WHERE (SELECT COUNT(*) FROM visits_${w} v WHERE v.patient_id = p.id AND v.doctor = ${n}) > 0`,
  (w, n) =>
    `SELECT * FROM visits_${w} WHERE state = 'done' ORDER BY seen_at DESC, id DESC LIMIT ${1000 + n}, 20`,
  (w, n) =>
    `SELECT p.city, SUM(b.amount) FROM patients_${w} p JOIN visits_${w} v ON v.patient_id = p.id JOIN bills_${w} b ON b.visit_id = v.id WHERE YEAR(v.seen_at) = 2023 AND b.amount > ${n} GROUP BY p.city`,
  (w, n) =>
    `SELECT DISTINCT p.id, p.name FROM patients_${w} p LEFT JOIN visits_${w} v ON v.patient_id = p.id WHERE p.insurer = ${n} OR v.doctor = 3`,
  (w, n) =>
    `SELECT v.id, (SELECT MAX(o.seen_at) FROM visits_${w} o WHERE o.patient_id = v.patient_id) AS last FROM visits_${w} v WHERE v.doctor = ${n}`,
  (w, n) =>
    `SELECT id FROM visits_${w} WHERE id NOT IN (SELECT visit_id FROM bills_${w} WHERE amount > ${n}) AND state = 'billed'`,
  (w, n) =>
    `UPDATE bills_${w} SET paid_on = '2024-01-01' WHERE visit_id IN (SELECT id FROM visits_${w} WHERE doctor = ${n})`,
  (w, n) => `SELECT name, born FROM patients_${w} WHERE id = ${n}`,
  (w, n) =>
    `SELECT * FROM (SELECT doctor, state, COUNT(*) AS visits FROM visits_${w} GROUP BY doctor, state) t WHERE t.visits > ${n} ORDER BY t.visits DESC LIMIT 10`,
];

/** Statements of ten shapes, no two alike, spread over the wards. */
export const clinicStatements = (count: number, wards: number) =>
  range(count).map((n) => SHAPES[n % SHAPES.length]!(Math.floor(n / SHAPES.length) % wards, n));

/** Two equivalent statements that each read `wards` wards. */
export function equivalentPair(wards: number) {
  const union = (test: (visits: string) => string) =>
    range(wards)
      .map(
        (w) =>
          `SELECT p.id FROM patients_${w} p WHERE ${test(`visits_${w} v WHERE v.patient_id = p.id AND v.state = 'done'`)}`,
      )
      .join('\nUNION ALL ');
  return [
    union((visits) => `(SELECT COUNT(*) FROM ${visits}) > 0`),
    union((visits) => `EXISTS (SELECT 1 FROM ${visits})`),
  ] as const;
}
