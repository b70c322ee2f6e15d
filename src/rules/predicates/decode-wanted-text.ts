import type { Facts } from '../../facts/facts.js';
import { typeOf } from '../../facts/types.js';
import type { Call } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { stringOf } from './ranges/periods.js';
import { exposing, filterTests, gainOfExposing, inSql } from './tests.js';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ADDRESS = /^((25[0-5]|(2[0-4]|1\d|[1-9])?\d)(\.(?!$)|$)){4}$/;

/** The SQL of the one value that a call writes as this text. */
function decoded(facts: Facts, { name, args: [inner, swap] }: Call, text: string): string | undefined {
  const { family } = typeOf(facts, inner!);
  if (name === 'INET_NTOA')
    return family === 'integer' && ADDRESS.test(text) ? `INET_ATON('${text}')` : undefined;
  if (family !== 'binary') return undefined;
  if (name === 'HEX') return /^([\da-f]{2})+$/i.test(text) ? `UNHEX('${text}')` : undefined;
  if (name !== 'BIN_TO_UUID' || !UUID.test(text) || (swap && swap.kind !== 'literal')) return undefined;
  return `UUID_TO_BIN('${text}'${swap ? `, ${facts.text(swap)}` : ''})`;
}

function* encodedColumns(facts: Facts) {
  for (const { node, subject, operator, values } of filterTests(facts)) {
    const call = subject.kind === 'call' && /^(LOWER|UPPER)$/.test(subject.name) ? subject.args[0] : subject;
    const inner = operator === 'IN' && call?.kind === 'call' ? call.args[0] : undefined;
    const column = inner && facts.columnOf(inner);
    if (!column) continue;
    const keys = values.map((value) => decoded(facts, call as Call, stringOf(value) ?? ''));
    if (keys.every((key) => key !== undefined))
      yield { node, column, sql: inSql(facts.text(inner), keys), exact: false };
  }
}

/** Only one value is written as a given text. Whether letter case counts is for the original test, which stays. */
export const decodeWantedText = defineRule({
  id: 'decode-wanted-text',
  summary: {
    en: 'Decode the wanted UUID, hex text or IP address once, instead of encoding the column of every row',
    zh: '把要查找的 UUID、十六进制文本或 IP 地址解码一次，而不是逐行编码该列',
  },
  trigger: 'has_function',
  example: {
    schema: 'CREATE TABLE visits (id INT PRIMARY KEY, ip INT UNSIGNED, KEY (ip))',
    before: "SELECT id FROM visits WHERE INET_NTOA(ip) = '0.0.0.1'",
    after: "SELECT id FROM visits WHERE ip = INET_ATON('0.0.0.1') AND INET_NTOA(ip) = '0.0.0.1'",
  },
  match: encodedColumns,
  guards: {},
  gain: gainOfExposing,
  edits: exposing,
});
