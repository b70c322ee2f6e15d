import type { Facts } from '../../../facts/facts.js';
import { CLOCK_CHANGE_HOURS, offsetOf } from './epoch.js';
import { around, type Cut, type Outwards } from './range.js';
import { parseTime, shifted, type Value } from './value.js';

/** In the epoch, whatever the zone. */
const EARLIEST = parseTime('1970-01-03')!;

/** Until 2011, Newfoundland turned its clocks back across midnight, on a Sunday. */
const isOldSunday = ({ time }: Value) =>
  time !== undefined && time < Date.UTC(2012) && new Date(time).getUTCDay() === 0;

/**
 * An index on a TIMESTAMP is in UTC, where the hour that the clocks repeat is two hours. The server takes a bound for
 * the first of them, so a range that ends there misses the second.
 */
export function mayMeetClockChange(facts: Facts, { value, after }: Cut, outwards: Outwards): boolean {
  if (offsetOf(facts.context.timeZone) !== undefined || /FROM_UNIXTIME/.test(value.sql)) return false;
  const isInstant = value.type === 'instant';
  return outwards > 0 ? isInstant || after || isOldSunday(value) : isInstant && value.tame;
}

/** A cut that an index on a TIMESTAMP may take at its word. */
export function onClock(facts: Facts, cut: Cut, outwards: Outwards): Cut | undefined {
  const { value } = cut;
  // The server reads an earlier bound as the zero timestamp, which is stored too.
  if (value.time !== undefined && value.time < EARLIEST.time!)
    return around(outwards > 0 ? EARLIEST : value, outwards);
  if (!mayMeetClockChange(facts, cut, outwards)) return cut;
  if (value.tame) return around(shifted(value, CLOCK_CHANGE_HOURS, 'HOUR', outwards), outwards);
  // In a write, going past the end of the calendar is an error.
  const sql = `LEAST(${value.sql}, TIMESTAMP '9999-01-01 00:00:00') + INTERVAL ${CLOCK_CHANGE_HOURS} HOUR`;
  return around({ sql, type: 'instant', tame: false, mayOverflow: value.mayOverflow }, outwards);
}
