import { sameName } from '../../catalog/catalog.js';
import type { Localized } from '../../support/language.js';
import type { IndexReport } from '../candidate.js';
import type { Case } from '../case.js';
import type { PlannedIndex } from '../entry.js';
import type { Answer } from '../merge.js';

const NEEDLESS: Localized = {
  en: 'The chosen rewrite makes it needless.',
  zh: '所选改写使其不再需要。',
};
const OUTRUN: Localized = {
  en: 'With it, the statement was not at least 20% faster than the answer.',
  zh: '使用它时，语句并未比所选方案快 20% 以上。',
};
const DUPLICATE: Localized = {
  en: 'An existing index already starts with these columns.',
  zh: '已有索引以这些列开头。',
};

const ON_AN_EXPRESSION: Localized = {
  en: ' An index on an expression blocks writes while it is built. The server may use it only on connections that have the character set of the one that built it, in its default collation.',
  zh: '构建表达式索引期间会阻塞写入。服务器可能只在字符集与构建时相同、且使用其默认排序规则的连接上使用它。',
};

export function ddlOfIndex({ facts }: Case, { definition }: PlannedIndex): string {
  return facts.context.target.engine.createIndex(definition)!;
}

/** The answer's indexes, then those that were advised for the original or the answer, or by a model, and left out. */
export function indexReportsOf(work: Case, answer: Answer): IndexReport[] {
  const { proposer, board, lab, language } = work;
  const { engine } = work.facts.context.target;
  const forAnswer = [...proposer.advisedFor(answer.statement), ...proposer.extra];
  const listed = new Set([...answer.indexes, ...forAnswer, ...proposer.advisedFor(board.unchanged)]);

  return [...listed].map((index) => {
    const { definition, adviceOnly } = index;
    const isChosen = answer.indexes.includes(index);
    const isAdvice = adviceOnly !== undefined && forAnswer.includes(index);
    const whyWithdrawn = proposer.duplicates(index)
      ? DUPLICATE
      : (index.withdrawn ?? (lab?.measuresIndexes && index.isBuilt ? OUTRUN : NEEDLESS));
    return {
      name: definition.name,
      table: definition.table,
      columns: definition.columns.map(({ name }) => name),
      ddl: ddlOfIndex(work, index),
      rollback_ddl: engine.dropIndex(definition),
      origin: index.origin,
      status: isChosen ? 'chosen' : isAdvice ? 'advice' : 'withdrawn',
      reason: isChosen ? undefined : (isAdvice ? adviceOnly : whyWithdrawn)[language],
      hit_path: index.hitPath,
      scope: engine.sharded ? (definition.scope ?? 'local') : undefined,
      on_each_shard: engine.sharding?.indexesEachShard ?? false,
      measured: index.isBuilt ?? false,
      size_bytes: index.sizeBytes,
      write_cost: writeCostOf(work, index)[language],
      makes_redundant: proposer.madeRedundantBy(index),
    };
  });
}

function writeCostOf({ proposer, facts }: Case, { definition }: PlannedIndex): Localized {
  const { name, indexes } = proposer.tableOf(definition);
  const [before, after] = [Math.max(indexes.length, 1), Math.max(indexes.length, 1) + 1];
  const assigned = facts
    .all('assignment')
    .filter(({ column }) => facts.columnOf(column)?.source.table?.name === name);
  const isUpdated = definition.columns.some((part) =>
    assigned.some(({ column }) => sameName(column.name.text, part.name)),
  );
  const blocking = definition.columns.some(({ computed }) => computed) ? ON_AN_EXPRESSION : undefined;
  return {
    en: `Each insert into ${name} and each delete writes ${after} indexes instead of ${before}.${isUpdated ? ' This statement updates one of its columns.' : ''}${blocking?.en ?? ''}`,
    zh: `${name} 的每次插入和删除需写 ${after} 个索引（原为 ${before} 个）。${isUpdated ? '本语句会更新其中的列。' : ''}${blocking?.zh ?? ''}`,
  };
}
