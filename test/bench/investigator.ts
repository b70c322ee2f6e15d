// Usage: tsx test/bench/investigator.ts CLONE [--no-timing]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { holds, parseCitation } from '../../src/investigator/citation.js';
import { inspect } from '../../src/investigator/inspect.js';
import { prepare } from '../../src/investigator/prepare.js';
import { QUESTION_SETS } from './investigator-questions.js';
import { timed } from './stopwatch.js';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { 'no-timing': { type: 'boolean' } },
});
const [repo = '.'] = positionals;
const git = (...args: string[]) => spawnSync('git', ['-C', repo, ...args], { stdio: 'ignore' }).status === 0;

const sets = QUESTION_SETS.filter(({ sha }) => git('cat-file', '-e', sha));
const [set] = sets;
if (!set) {
  const known = QUESTION_SETS.map(({ repository, sha }) => `  ${repository} at ${sha}`);
  console.error(['Give a clone that holds one of:', ...known].join('\n'));
  process.exit(2);
}

const home = mkdtempSync(join(tmpdir(), 'shardwise-bench-'));
process.env.SHARDWISE_HOME = home;
process.on('exit', () => rmSync(home, { recursive: true }));

const {
  result: { source },
  ms: cold,
} = await timed(() => prepare(repo, set.sha));
console.log(`${set.repository}: ${source.lineCount} lines outside tests`);

const warm: number[] = [];
for (const { sha, questions, tuned } of sets) {
  let hits = 0;
  for (const [question, answers] of Object.entries<string[]>(questions)) {
    const { result: pack, ms } = await timed(async () =>
      inspect((await prepare(repo, sha)).source, { question }),
    );
    const missed = answers.filter(
      (answer) => !answer.split(' | ').some((line) => holds(pack.excerpts, parseCitation(line)!)),
    );
    warm.push(ms);
    if (missed.length === 0) hits++;
    console.log(missed.length === 0 ? `hit   ${question}` : `MISS  ${question} (${missed.join(', ')})`);
  }
  console.log(
    `The pack holds every answer line for ${hits} of ${Object.keys(questions).length} ${tuned ? 'tuned' : 'fresh'} questions.`,
  );
}

if (!values['no-timing']) {
  const { ms: grep } = await timed(() => git('grep', '-niI', 'threshold', set.sha));
  warm.sort((a, b) => a - b);
  const median = warm[warm.length >> 1]!;
  console.log(`First prepare: ${cold.toFixed(0)} ms`);
  console.log(
    `Warm prepare + inspect: median ${median.toFixed(0)} ms, slowest ${warm.at(-1)!.toFixed(0)} ms`,
  );
  console.log(
    `One git grep at the commit: ${grep.toFixed(0)} ms, ${(grep / median).toFixed(1)} times the median`,
  );
}
