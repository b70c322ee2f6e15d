import { afterAll } from 'vitest';
import type { Catalog } from '../../src/catalog/catalog.js';
import { printDefinitions } from '../../src/catalog/print-table.js';
import { ServerBudget } from '../../src/database/budget.js';
import { Sandbox } from '../../src/database/sandbox/sandbox.js';
import { Session } from '../../src/database/session.js';
import { parseConnectionUrl } from '../../src/database/settings.js';
import type { Facts } from '../../src/facts/facts.js';
import { compareColumns } from '../../src/gate/compare/comparison.js';
import { CounterexampleSearch } from '../../src/gate/counterexample/search.js';
import { isQuery } from '../../src/sql/walk.js';
import { scratchDatabase } from '../support/database.js';
import type { Setting } from '../support/facts.js';
import { SHOP_SCHEMA } from '../support/shop.js';

interface Compared {
  readonly outcome: 'same' | 'different' | 'undecided' | 'failed';
  readonly detail: string;
}

const places = new Map<string, ReturnType<typeof openPlace>>();

afterAll(async () => {
  for (const place of places.values()) (await place).session.close();
});

/** Shard clauses mean nothing to a plain server, so a sharded schema is made again from its catalog. */
function unsharded({ relations }: Catalog) {
  return relations
    .map((each) =>
      each.kind === 'view'
        ? each.ddl
        : `CREATE TABLE \`${each.name}\` (${printDefinitions(each).join(', ')})`,
    )
    .join(';\n');
}

async function openPlace({ context }: Facts, { schema = SHOP_SCHEMA, engine = 'mysql', timeZone }: Setting) {
  const database = await scratchDatabase(
    context.target.engine.sharded ? unsharded(context.catalog) : schema,
    {
      on: ['spider', 'mariadb'].includes(engine) ? 'mariadb' : 'mysql',
    },
  );
  const session = await Session.open(
    { ...parseConnectionUrl(database.url), sandbox: true },
    { timeZone: /^[+-]/.test(timeZone ?? '') ? timeZone : undefined, budget: new ServerBudget(Infinity) },
  );
  return { database, session };
}

/** Runs a rewrite on real, empty tables, then searches for a database on which it differs from the original. */
export async function compareOnServer(
  facts: Facts,
  sql: string,
  setting: Setting = {},
  trials?: number,
): Promise<Compared> {
  const key = JSON.stringify([setting.schema, setting.engine, setting.timeZone]);
  if (!places.has(key)) places.set(key, openPlace(facts, setting));
  const { database, session } = await places.get(key)!;
  const { text, root, placeholders } = facts.statement;

  if (placeholders.length === 0) {
    await database.query(`EXPLAIN ${text}`);
    const refusal = await database.query(sql.replace(/^(SET STATEMENT .*? FOR )?/, '$&EXPLAIN ')).then(
      () => undefined,
      (error: Error) => error,
    );
    if (refusal) return { outcome: 'failed', detail: refusal.message };
    const columnsOf = (each: string) => session.rows(each).then(({ columns }) => columns);
    const columns = isQuery(root) && compareColumns(await columnsOf(text), await columnsOf(sql));
    if (columns && columns.reason) return { outcome: 'different', detail: columns.reason.en };
  }

  const search = (sandbox?: Sandbox) =>
    new CounterexampleSearch(session, facts.context, text, { sandbox }).check(sql, {
      limitMs: 60_000,
      trials,
    });
  let found = await search();
  if (found.needsTables) {
    const sandbox = await Sandbox.open(session, { throwAway: true });
    found = await search(sandbox).finally(() => sandbox.close());
  }
  const { result, invalid, reason, counterexample, trialsWithRows } = found;
  const { witness = [], original, candidate } = counterexample ?? {};
  const results = counterexample
    ? [original, candidate].map((each) => JSON.stringify(each!.error ?? each!.rows))
    : [];
  return {
    outcome: invalid ? 'failed' : result === 'no_difference_found' ? 'same' : result,
    detail: [
      reason?.en,
      ...witness,
      ...results,
      `${trialsWithRows} of ${found.trials} trials gave rows`,
    ].join('\n'),
  };
}
