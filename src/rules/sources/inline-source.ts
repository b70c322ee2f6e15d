import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isRecursive, isStored } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { findAll } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { derivedSql, droppingCommon, readersOf, standsInPlace } from './inner.js';

const MOST_COPIES = 4;

/** Whether a view's text means in the statement what it does in the view. */
function readsAlike(facts: Facts, source: Source): boolean {
  const { view, body, block, columns } = source;
  if (!view || !body || block.kind !== 'select') return false;
  const { catalog } = facts.context;
  const names = body.facts.outputsOf(body.query).map(({ name }) => name);
  const tablesAgree = findAll(body.query, 'table').every((node) => {
    const { table, view: inner, common } = body.facts.sourceOf(node);
    const isHidden = !node.schema && facts.all('commonTable').some(({ name }) => name.key === node.name.key);
    return (
      common ??
      (!isHidden && catalog.find({ schema: node.schema?.text, name: node.name.text }) === (table ?? inner))
    );
  });
  const isPlainlyNamed = facts.usesOf(source).every(({ node }) => node.kind !== 'column' || !node.schema);
  return tablesAgree && isPlainlyNamed && columns.every(({ name }, at) => name === names[at]);
}

function* sharedQueries(facts: Facts) {
  for (const source of facts.sources)
    if (readsAlike(facts, source)) yield { node: source.node, readers: [source], common: undefined };
  for (const common of facts.all('commonTable')) {
    const readers = readersOf(facts, common);
    const isCopied = readers.length > 1 && readers.length <= MOST_COPIES && !isRecursive(facts, common);
    if (isCopied && readers.every((source) => standsInPlace(facts, source)))
      yield { node: common, readers, common };
  }
}

/** A view or a common table is its query. Two copies of one that calls RAND() would disagree. */
export const inlineSource = defineRule({
  id: 'inline-source',
  summary: {
    en: "Write a view or a shared common table in place, so that each use can take its own reader's filters",
    zh: '把视图或共用的公用表表达式就地展开，使每处引用都能使用各自的过滤条件',
  },
  trigger: 'has_view || has_cte',
  example: {
    before:
      'WITH t AS (SELECT DISTINCT customer_id AS id FROM orders) SELECT a.id FROM t a, t b WHERE a.id = 1 AND b.id = 2',
    after:
      'SELECT a.id FROM (SELECT DISTINCT customer_id AS id FROM orders) a, (SELECT DISTINCT customer_id AS id FROM orders) b WHERE a.id = 1 AND b.id = 2',
  },
  match: sharedQueries,
  guards: { sourceIsDeterministic: ({ readers }, facts) => isDeterministic(facts, readers[0]!.node) },
  gain: ({ common }) => (common && isStored(common.query) ? 'possible' : 'enabling'),
  edits: ({ readers, common }, facts) => [
    ...(common ? droppingCommon(facts, common) : []),
    ...readers.map((source) =>
      replaceSpan(source.node, derivedSql(facts, source, source.body!.facts.text(source.body!.query))),
    ),
  ],
});
