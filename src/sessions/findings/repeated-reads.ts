import { posix } from 'node:path';
import { at, type Evidence, type Finding, type NumberedCall } from './finding.js';

const AGAIN_AND_AGAIN = 3;
/** Going back to a file after this much other work is no loop. */
const LONG_AGO_CALLS = 25;

/** The same lines of a file, with no edit of it in between. One finding a file, for its longest run. */
export function repeatedReads({ session, calls }: Evidence): Finding[] {
  const running = new Map<string, Map<string, NumberedCall[]>>();
  const longest = new Map<string, NumberedCall[]>();

  for (const call of calls) {
    for (const { target, status, read_range, changed_files = [] } of call.tools) {
      if (status !== 'completed') continue;
      for (const file of changed_files) running.delete(fullPath(file, session.directory));
      if (read_range === undefined) continue;
      const file = fullPath(target, session.directory);
      const ranges = running.get(file) ?? new Map<string, NumberedCall[]>();
      const earlier = ranges.get(read_range);
      const run = earlier && call.number - earlier.at(-1)!.number <= LONG_AGO_CALLS ? earlier : [];
      running.set(file, ranges.set(read_range, run));
      run.push(call);
      if (run.length >= AGAIN_AND_AGAIN && run.length > (longest.get(file)?.length ?? 0))
        longest.set(file, run);
    }
  }

  const compactions = calls.filter((call) => call.kind !== 'call');
  return Array.from(longest, ([file, run]) => ({
    kind: 'repeated_read',
    ...at(run[1]!),
    file,
    count: run.length,
    across_compactions: compactions.some(
      ({ number }) => number > run[0]!.number && number < run.at(-1)!.number,
    ),
  }));
}

/** The log may come from another platform than the one that reads it. */
function fullPath(file: string, directory: string): string {
  const isAbsolute = /^([a-z]:)?[\\/]/i.test(file);
  return posix.join(...(isAbsolute ? [file] : [directory, file]).map((part) => part.replaceAll('\\', '/')));
}
