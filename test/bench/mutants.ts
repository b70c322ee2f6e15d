// Usage: tsx test/bench/mutants.ts [--each N] [--missed] [FOLDER]…
// Makes small wrong edits to real statements, and counts how many the counterexample search refutes. Some edits
// change nothing, so the share is a lower bound. Each statement is also compared with itself, which must not differ.
// A folder holds schema.sql, and queries/*.sql or a .jsonl file whose lines have `sql`. The default is fixtures/shop.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { median } from 'es-toolkit';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { ServerBudget } from '../../src/database/budget.js';
import { withSession } from '../../src/database/session.js';
import { parseConnectionUrl } from '../../src/database/settings.js';
import { analyse, type Facts } from '../../src/facts/facts.js';
import { Dice } from '../../src/gate/counterexample/data/dice.js';
import { CounterexampleSearch } from '../../src/gate/counterexample/search.js';
import { applyEdits, type TextEdit } from '../../src/sql/edits.js';
import { splitScript } from '../../src/sql/script.js';
import type { Node } from '../../src/sql/tree.js';
import { provideServers } from '../servers/servers.js';
import { connectClient } from '../support/client.js';
import { replay } from '../support/replay.js';
import { createScratch } from '../support/scratch.js';

const SHIFTED = { '<': '<=', '<=': '<', '>': '>=', '>=': '>', '=': '>=', '<>': '>', '<=>': '=' };

function editsOf(facts: Facts, node: Node): TextEdit[] {
  const put = ({ start, end }: { start: number; end: number }, text: string) => [{ start, end, text }];
  const text = (part: Node) => facts.text(part);
  switch (node.kind) {
    case 'comparison':
      return put({ start: node.left.end, end: node.right.start }, ` ${SHIFTED[node.operator]} `);
    case 'between':
      return put(node, `(${text(node)} AND ${text(node.operand)} <> ${text(node.high)})`);
    case 'and':
    case 'or':
      return node.terms.flatMap((term) => put(term, node.kind === 'and' ? 'TRUE' : 'FALSE'));
    case 'inList':
      return node.items.length > 1 ? put(node.items.at(-1)!, text(node.items[0]!)) : [];
    case 'join':
      return node.on ? put(node.keyword, node.type === 'inner' ? 'LEFT JOIN' : 'JOIN') : [];
    case 'setOperation':
      return put(node.keywords[0]!, node.all ? node.operator : `${node.operator} ALL`);
    case 'call':
      return /^(SUM|COUNT|AVG)$/.test(node.name) && node.args.length === 1 && !node.over
        ? put(node, `${node.name}(${node.distinct ? '' : 'DISTINCT '}${text(node.args[0]!)})`)
        : [];
    default:
      return [];
  }
}

function statementsIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) => {
    if (!/^queries.+\.sql$|\.jsonl$/.test(name)) return [];
    const text = readFileSync(join(folder, name), 'utf8');
    const scripts = name.endsWith('.sql')
      ? [text]
      : text
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).sql);
    return scripts.flatMap((script) =>
      splitScript(script)
        .filter(({ kind }) => kind === 'work')
        .map((each) => each.text),
    );
  });
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { each: { type: 'string', default: '4' }, missed: { type: 'boolean', default: false } },
});

async function measure(folder: string) {
  const schema = readFileSync(join(folder, 'schema.sql'), 'utf8');
  const real = await createScratch(
    schema.replace(/^DELIMITER [^]*?^DELIMITER ;/gm, '').replace(/^(USE|\w+ (SCHEMA|DATABASE)) .*/gm, ''),
  );
  const client = await connectClient(real.url);
  const counts = { statements: 0, undecided: 0, 'false alarms': 0, mutants: 0, refuted: 0, replayed: 0 };
  const [shares, times]: [number[], number[]] = [[], []];
  await withSession(
    parseConnectionUrl(await real.readOnlyUrl()),
    { budget: new ServerBudget(Infinity) },
    async (session) => {
      const context = { catalog: readCatalog([schema]).catalog, target: session.environment.target };
      for (const [position, sql] of statementsIn(folder).entries()) {
        const search = new CounterexampleSearch(session, context, sql);
        const started = performance.now();
        const own = await search.check(sql);
        times.push(performance.now() - started);
        shares.push(own.trialsWithRows / (own.trials || 1));
        const note = (text: string) =>
          options.missed && console.log(`${basename(folder)} ${position}: ${text}`);
        counts.statements++;
        if (own.result !== 'no_difference_found') {
          counts[own.result === 'different' ? 'false alarms' : 'undecided']++;
          note(`${own.result} against itself. ${own.reason?.en}`);
          continue;
        }
        const facts = analyse(sql, context);
        const edits = new Dice(position).shuffled(facts.nodes.flatMap((node) => editsOf(facts, node)));
        for (const edit of edits.slice(0, Number(options.each))) {
          const mutant = applyEdits(sql, [edit]);
          const { result, invalid, counterexample, reason } = await search.check(mutant);
          if (invalid) continue;
          const replays =
            counterexample &&
            (await replay(client, counterexample.witness, sql, mutant).catch(() => undefined));
          counts.mutants++;
          counts.refuted += Number(result === 'different');
          counts.replayed += Number(Boolean(replays));
          const marked = `${sql.slice(Math.max(0, edit.start - 60), edit.start)}«${facts.text(edit)} → ${edit.text}»${sql.slice(edit.end, edit.end + 30)}`;
          if (!replays) note(`${result} ${reason?.en ?? ''} ${marked.replace(/\s+/g, ' ').slice(0, 260)}`);
        }
      }
    },
  ).finally(() => client.end().then(real.drop));
  return {
    ...counts,
    'trials with rows': `${Math.round(100 * median(shares))}%`,
    'median ms': Math.round(median(times)),
  };
}

const stop = await provideServers('mysql');
const table: Record<string, object> = {};
try {
  const shop = fileURLToPath(new URL('../../fixtures/shop', import.meta.url));
  for (const folder of positionals.length > 0 ? positionals : [shop])
    table[basename(folder)] = await measure(folder);
  console.table(table);
} finally {
  await stop();
}
