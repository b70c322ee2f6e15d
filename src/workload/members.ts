import { maxBy, sumBy } from 'es-toolkit';
import { storedTableRefs } from '../database/table-names.js';
import { Facts, type Context } from '../facts/facts.js';
import type { Report } from '../optimizer/report.js';
import type { SqlMode } from '../sql/mode.js';
import { parseStatement } from '../sql/parse.js';
import { splitScript } from '../sql/script.js';
import { findAll } from '../sql/walk.js';
import { SqlError } from '../sql/sql-error.js';
import type { Statement } from '../sql/tree.js';
import type { Language } from '../support/language.js';
import { MOST_DATABASES } from './groups.js';
import type { GroupReport } from './report.js';

/** A group whose sample reads known tables. */
export interface Member {
  readonly group: GroupReport;
  readonly facts: Facts;
  /** Only the costliest are optimized. */
  report?: Report | undefined;
}

interface Parsed {
  readonly group: GroupReport;
  readonly statement: Statement;
}

const DAMAGED = {
  en: 'Its text was cut short, or is in another encoding.',
  zh: '语句文本已被截断，或使用了其他编码。',
};

const HIDDEN_POSITION = {
  en: 'Its digest hides which column it is grouped or sorted by.',
  zh: '其摘要隐去了分组或排序所用的列。',
};

/** A digest has `ORDER BY ?` for `ORDER BY 2`, which would be read as sorting by a constant. */
function hidesPosition({ root }: Statement): boolean {
  const keys = [
    ...findAll(root, 'select').flatMap(({ groupBy }) => groupBy),
    ...findAll(root, 'orderItem').map(({ expression }) => expression),
  ];
  return keys.some(({ kind }) => kind === 'placeholder');
}

/** Passes over COMMIT, INSERT … VALUES and the like, and notes why any other cannot be read. */
export function parseGroups(
  groups: readonly GroupReport[],
  mode: SqlMode | undefined,
  language: Language,
): Parsed[] {
  return groups.flatMap((group) => {
    const { sample_sql: sql, fingerprint } = group;
    const isWork = /^(?:\(|select|with|update|delete|insert|replace)/.test(fingerprint);
    if (!isWork || splitScript(sql, mode)[0]?.kind !== 'work') return [];
    try {
      if (group.sample_damaged) throw new SqlError(DAMAGED);
      const statement = parseStatement(sql, mode);
      if (hidesPosition(statement)) throw new SqlError(HIDDEN_POSITION);
      return { group, statement };
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      group.skipped = error.localized[language];
      return [];
    }
  });
}

/** Notes why any other group does not fit the schema. */
export function resolveGroups(parsed: readonly Parsed[], context: Context, language: Language): Member[] {
  return parsed.flatMap(({ group, statement }) => {
    const facts = new Facts(statement, context);
    group.skipped = facts.problems[0]?.localized[language];
    return group.skipped || facts.tables.length === 0 ? [] : { group, facts };
  });
}

/**
 * Which of the log's databases the schema is, and the groups that ran there. A copy often has another name: it is
 * then taken for the database with the most time in statements that fit it.
 */
export function inOneDatabase(parsed: readonly Parsed[], context: Context, language: Language) {
  const fitting = resolveGroups(parsed, context, language).map(({ group }) => group);
  const logged = [...new Set(parsed.flatMap(({ group }) => group.databases))];
  const timeIn = (name: string) =>
    sumBy(fitting, (group) => (group.databases.includes(name) ? group.share : 0));
  const database = logged.find((name) => name === context.catalog.database) ?? maxBy(logged, timeIn);
  const here = parsed.filter(({ group, statement }) => {
    const { databases } = group;
    const mayHaveRunHere = [0, MOST_DATABASES].includes(databases.length) || databases.includes(database!);
    if (mayHaveRunHere || storedTableRefs(statement.root).every(({ schema }) => schema)) return true;
    group.skipped = {
      en: `It ran in ${databases.join(', ')}, and this advice is for ${database}.`,
      zh: `它运行于 ${databases.join('、')}，而本次建议针对 ${database}。`,
    }[language];
    return false;
  });
  return { database, here };
}
