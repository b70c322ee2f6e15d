import { sumBy } from 'es-toolkit';
import { parseDocument, visit as visitYaml } from 'yaml';
import { UserError } from '../support/errors.js';
import { after, inside, keywordOf, optionOf, splitAt, termsOf, valueOf, type Terms } from './ddl/terms.js';
import type { Engine, Query, Row } from './engine.js';
import { cell, hasColumn, isRecord, textOf } from './explain/cells.js';
import { SINGLE, type Layout, type Layouts } from './layout.js';
import { planStep, type Plan } from './plan.js';
import { explainWith, NO_FEATURES, orElse, standard } from './standard.js';

/** What YAML, DistSQL and the proxy each say in their own way. Data sources hold passwords and are never read. */
interface Rules {
  tables: { name: string; nodes?: string; databaseColumns?: string; tableColumns?: string }[];
  bindings: string[];
  broadcast: string[];
}

const namesIn = (list = '') =>
  list
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);

function layoutsOf({ tables, bindings, broadcast }: Rules): Layouts {
  const layouts = new Map<string, Layout>(
    broadcast.map((name) => [name.toLowerCase(), { kind: 'broadcast' }]),
  );
  // A binding may have a name of its own before a colon.
  const groups = bindings.map((binding) => namesIn(binding.toLowerCase().replace(/^.*:/, '')));
  for (const { name, nodes, databaseColumns, tableColumns } of tables) {
    const keys = namesIn(databaseColumns ?? tableColumns);
    const places = nodes === undefined ? undefined : expand(nodes).map((node) => node.split('.'));
    const dataSources = places?.map(([source]) => source);
    const repeats = (part: number) =>
      new Set(places?.map((place) => place[part])).size < (places?.length ?? 0);
    // Where a hint picks the data source or the table, rows with equal keys may be apart.
    if ((databaseColumns === undefined && repeats(1)) || (tableColumns === undefined && repeats(0))) continue;
    if (dataSources?.length === 1) layouts.set(name.toLowerCase(), { ...SINGLE, group: dataSources[0] });
    else if (keys.length > 0)
      layouts.set(name.toLowerCase(), {
        kind: 'sharded',
        keys,
        explicit: true,
        placement: { kind: 'hash' },
        shardCount:
          (databaseColumns === undefined ? dataSources?.length : new Set(dataSources).size) || undefined,
        group: groups.find((group) => group.includes(name.toLowerCase()))?.join(','),
        secondLevelKeys: namesIn(tableColumns).filter((column) => !keys.includes(column)),
      });
  }
  return layouts;
}

const MOST_NODES = 100_000;

/** The nodes of an inline expression such as `ds_${0..1}.t_$->{['a', 'b']}`. None when it cannot be expanded. */
function expand(expression: string): string[] {
  return (expression.match(/(?:\$(?:->)?\{[^}]*\}|[^,])+/g) ?? []).flatMap((entry) =>
    entry
      .trim()
      .split(/\$(?:->)?\{([^}]*)\}/)
      .reduce(
        (nodes: string[], part, at) => {
          const choices = at % 2 === 0 ? [part] : choicesOf(part);
          return nodes.length * choices.length > MOST_NODES
            ? []
            : nodes.flatMap((node) => choices.map((choice) => node + choice));
        },
        [''],
      ),
  );
}

function choicesOf(placeholder: string): string[] {
  const [, from, to] = /^\s*(\d+)\s*\.\.\s*(\d+)\s*$/.exec(placeholder) ?? [];
  if (from === undefined) return placeholder.startsWith('[') ? (placeholder.match(/\w+/g) ?? []) : [];
  const length = Math.min(Number(to) - Number(from) + 1, MOST_NODES + 1);
  return Array.from({ length }, (_, n) => String(Number(from) + n));
}

function readYaml(text: string): Rules {
  const document = parseDocument(text, { logLevel: 'silent', merge: true });
  const [error] = document.errors;
  // The parser's own message quotes the line, which may hold a password.
  if (error)
    throw new UserError(`The ShardingSphere rules are not valid YAML, at line ${error.linePos?.[0].line}.`);
  const rules: Rules = { tables: [], bindings: [], broadcast: [] };
  const texts = (list: unknown) => [list].flat().flatMap((item) => textOf(item) ?? []);
  const visit = (node: unknown): void => {
    if (Array.isArray(node)) return node.forEach(visit);
    if (!isRecord(node)) return;
    const rule = Object.fromEntries(Object.entries(node).map(([key, value]) => [camelCase(key), value]));
    rules.tables.push(...yamlTables(rule));
    rules.bindings.push(...texts(rule.bindingTables));
    rules.broadcast.push(...texts(rule.broadcastTables).flatMap(namesIn));
    for (const key of ['spring', 'shardingsphere', 'rules', 'sharding', 'shardingRule']) visit(rule[key]);
  };
  visit(document.toJS());
  // Only its tag tells `!BROADCAST` from `!SINGLE`.
  visitYaml(document, {
    Map(_, node) {
      if (node.tag === '!BROADCAST') rules.broadcast.push(...texts((node.toJS(document) as Row).tables));
    },
  });
  return rules;
}

/** Spring's files write `actual-data-nodes` for `actualDataNodes`. */
const camelCase = (key: string) => key.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

function yamlTables(rule: Row): Rules['tables'] {
  const field = (node: unknown, name: string) =>
    isRecord(node) ? Object.entries(node).find(([key]) => camelCase(key) === name)?.[1] : undefined;
  const columnsOf = (strategy: unknown) => {
    const keyed = field(strategy, 'standard') ?? field(strategy, 'complex') ?? field(strategy, 'inline');
    if (keyed === undefined) return undefined;
    return textOf(
      field(keyed, 'shardingColumn') ?? field(keyed, 'shardingColumns') ?? rule.defaultShardingColumn,
    );
  };
  return [rule.tables, rule.autoTables].filter(isRecord).flatMap((tables) =>
    Object.entries(tables).map(([name, table]) => {
      const auto = field(table, 'shardingStrategy');
      if (auto) return { name, tableColumns: columnsOf(auto) };
      return {
        name,
        nodes: textOf(field(table, 'actualDataNodes')),
        databaseColumns: columnsOf(field(table, 'databaseStrategy') ?? rule.defaultDatabaseStrategy),
        tableColumns: columnsOf(field(table, 'tableStrategy') ?? rule.defaultTableStrategy),
      };
    }),
  );
}

function readDistSql(text: string): Rules {
  const rules: Rules = { tables: [], bindings: [], broadcast: [] };
  const listOf = (terms: Terms) => splitAt(terms).flatMap((item) => valueOf(item.at(-1)) ?? []);
  const columnsIn = (terms: Terms) =>
    optionOf(terms, 'SHARDING_COLUMN') ?? optionOf(terms, 'SHARDING_COLUMNS');
  for (const statement of splitAt(termsOf(text), ';')) {
    if (keywordOf(statement[0]) === 'DROP') continue;
    for (const rule of splitAt(after(statement, 'SHARDING TABLE RULE') ?? [])) {
      const body = inside(rule.at(-1));
      const within = (name: string) => inside(after(body, name)?.[0]);
      rules.tables.push({
        name: valueOf(rule.at(-2)) ?? '',
        nodes: listOf(within('DATANODES')).join(',') || undefined,
        databaseColumns: columnsIn(within('DATABASE_STRATEGY')),
        tableColumns: columnsIn(within('TABLE_STRATEGY')) ?? columnsIn(body),
      });
    }
    const bound = after(statement, 'TABLE REFERENCE RULE') ?? after(statement, 'BINDING TABLE RULES') ?? [];
    rules.bindings.push(
      ...bound.filter((term) => term.kind === 'group').map((group) => listOf(inside(group)).join(',')),
    );
    const broadcast =
      after(statement, 'BROADCAST TABLE RULE') ?? inside(after(statement, 'BROADCAST TABLE RULES')?.[0]);
    rules.broadcast.push(...listOf(broadcast));
  }
  return rules;
}

function readRules(text: string): Layouts | undefined {
  if (/^\s*CREATE\s+(SHARDING|BROADCAST)\s+TABLE\s+RULE/im.test(text)) return layoutsOf(readDistSql(text));
  const isYaml =
    /^[ \t]*(- *!(SHARDING|BROADCAST)\b|(actual-?data-?nodes|sharding-?columns?|broadcast-?tables):)/im.test(
      text,
    );
  return isYaml ? layoutsOf(readYaml(text)) : undefined;
}

async function discover(query: Query): Promise<Layouts> {
  const column = async (sql: string, name: string) =>
    (await orElse([], () => query(sql))).flatMap((row) => cell(row, name) ?? []);
  return layoutsOf({
    tables: (await query('SHOW SHARDING TABLE RULES')).map((row) => ({
      name: cell(row, 'table') ?? '',
      nodes: cell(row, 'actual_data_nodes'),
      databaseColumns: cell(row, 'database_sharding_column'),
      tableColumns: cell(row, 'table_sharding_column'),
    })),
    bindings: await column('SHOW SHARDING TABLE REFERENCE RULES', 'sharding_table_reference'),
    broadcast: await column('SHOW BROADCAST TABLE RULES', 'broadcast_table'),
  });
}

/** PREVIEW lists what each data source is sent. One row may join several physical tables with UNION ALL. */
function readPlan(rows: readonly Row[]): Plan | undefined {
  if (!hasColumn(rows, 'actual_sql')) return undefined;
  const children = rows.map((row) => {
    const statement = termsOf(cell(row, 'actual_sql') ?? '');
    const unions = statement.filter((term) => keywordOf(term) === 'UNION').length;
    // The largest LIMIT stands for "every group": the proxy pages in its own memory.
    const unlimited = after(statement, 'LIMIT')?.some((term) => valueOf(term) === '2147483647');
    return planStep(unlimited ? 'Route without LIMIT' : 'Route', 'pushdown', { shards_touched: unions + 1 });
  });
  const shards_touched = sumBy(children, (step) => step.shards_touched ?? 0);
  return {
    root:
      shards_touched > 1 || !children[0]
        ? planStep('Merge', 'gather', { shards_touched, children })
        : children[0],
  };
}

export const shardingsphere: Engine = {
  ...standard,
  name: 'shardingsphere',
  title: 'ShardingSphere',
  sharded: true,
  recognizesServer: (banner) => /sharding-?(sphere|proxy)/i.test(banner),
  features: () => ({ ...NO_FEATURES, indexHints: true }),
  explain: explainWith('PREVIEW', readPlan),
  readPlan,
  sharding: {
    layoutOf: () => undefined,
    discover,
    readRules,
    defaultIndexScope: () => 'local',
    enforcesUniqueKeys: false,
    globalLookup: 'lookup_table',
    coordinator: 'router',
    probesPerRow: false,
  },
};
