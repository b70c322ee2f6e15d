// Groups one slow log with Shardwise and with pt-query-digest, which must be on PATH. Build first.
//   tsx test/bench/slow-log.ts [MEGABYTES | LOG]
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CLI, tempFile } from '../support/cli.js';
import { BANNER, entries } from '../workload/make-log.js';
import { timed } from './stopwatch.js';

const [given = '1000'] = process.argv.slice(2);
const generated = /^\d+$/.test(given);
const log = generated ? tempFile(BANNER, 'slow.log') : given;
for (const source = entries(); generated && statSync(log).size < Number(given) * 1e6;) {
  appendFileSync(log, Array.from({ length: 2000 }, () => source.next().value).join(''));
}

const output = { encoding: 'utf8', maxBuffer: 2 ** 30 } as const;
const reportMemory =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const ours = await timed(() =>
  spawnSync(process.execPath, ['--import', reportMemory, CLI, 'workload', log, '--top=0', '--json'], output),
);
const theirs = await timed(() =>
  execFileSync('pt-query-digest', ['--no-version-check', '--limit=100%', '--output=json', log], output),
);
const megabytes = statSync(log).size / 1e6;
if (generated) rmSync(dirname(log), { recursive: true });

// A group is known by its count and its total time, since the two spell fingerprints differently.
const unmatched = JSON.parse(theirs.result).classes;
const theirCount = unmatched.length;
const { groups } = JSON.parse(ours.result.stdout);
for (const { fingerprint, calls, total_ms } of groups) {
  const at = unmatched.findIndex(
    ({ query_count, metrics }) =>
      query_count === calls && Math.abs(metrics.Query_time.sum * 1000 - total_ms) < 1,
  );
  if (at >= 0) unmatched.splice(at, 1);
  else console.log(`Only Shardwise: ${calls} x ${fingerprint}`);
}
for (const { fingerprint, query_count } of unmatched)
  console.log(`Only pt-query-digest: ${query_count} x ${fingerprint}`);

const peak = Number(ours.result.stderr.trim().split('\n').at(-1)) / 1024;
console.log(`${megabytes.toFixed(0)} MB. Same groups: ${theirCount - unmatched.length} of ${theirCount}.`);
console.log(
  `Shardwise ${(ours.ms / 1000).toFixed(1)} s, ${peak.toFixed(0)} MB at most; pt-query-digest ${(theirs.ms / 1000).toFixed(1)} s.`,
);
console.log(`${(theirs.ms / ours.ms).toFixed(1)}x as fast.`);
