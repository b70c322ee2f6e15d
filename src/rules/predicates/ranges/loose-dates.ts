import { isParameter, isTime, parseTime, shiftOf, type Value } from './value.js';

/** Whether the server reads a value of no known type as a date, when it is compared with one. */
export function readsAsDate(value: Value): boolean {
  const { node } = value;
  if (!node || isParameter(value)) return isParameter(value);
  if (node.kind === 'literal')
    return (
      /^[12]\d{3}(([-/.])\d\d?\2\d\d?( [\d:.]+)?|[01]\d[0-3]\d)$/.test(node.value) && isRealDay(node.value)
    );
  const [, format] = node.kind === 'call' && /^(STR_TO_DATE|DATE_FORMAT)$/.test(node.name) ? node.args : [];
  const written = format?.kind === 'literal' ? format.value : '';
  const isWhole =
    node.kind === 'call' && node.name === 'STR_TO_DATE'
      ? /^(?=.*%Y)(?=.*%[mcMb])(?=.*%[de])/
      : /^%Y-(%m|01)-(%d|01)( [%\w:]+)?$/;
  return !!shiftOf(node) || isWhole.test(written);
}

function isRealDay(text: string): boolean {
  const [year, month, day] = /^(\d{4})\D?(\d\d?)\D?(\d\d?)/.exec(text)!.slice(1);
  return !!parseTime(`${year}-${month!.padStart(2, '0')}-${day!.padStart(2, '0')}`);
}

/** A value as a time, if it is one. */
export function timeOf(value: Value): Value | undefined {
  if (isTime(value)) return value;
  // Beside a time of day, 20240229 is a number, and far less than 20240101000000.
  return readsAsDate(value) && !value.number
    ? { sql: `TIMESTAMP(${value.sql})`, type: 'instant', tame: false }
    : undefined;
}
