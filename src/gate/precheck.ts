import { allowsSetting, refusedSyntax } from '../engines/accepts.js';
import { analyse, type Facts } from '../facts/facts.js';
import { placeholderNames } from '../sql/placeholders.js';
import { secondReading } from '../sql/second-reading.js';
import { shorthandNote } from '../sql/shorthand.js';
import { SqlError } from '../sql/sql-error.js';
import type { Statement } from '../sql/tree.js';
import { isQuery } from '../sql/walk.js';
import type { Localized } from '../support/language.js';

type Check = (original: Facts, candidate: Facts) => Localized | undefined;

const because = (en: string, zh: string): Localized => ({ en, zh });
const listed = (names: readonly string[]) => names.join(', ');
const kindOf = ({ root }: Statement) =>
  isQuery(root) ? 'select' : root.kind === 'insert' && root.replace ? 'replace' : root.kind;
/** Those that change what a statement does, not how it is planned. */
const MEANINGFUL_MODIFIERS = ['ignore', 'sql_calc_found_rows'];

const sameKind: Check = (original, candidate) => {
  const [wanted, found] = [original, candidate].map(({ statement, nodes }) => {
    const modifiers = nodes.flatMap((node) =>
      'modifiers' in node ? node.modifiers.map(({ key }) => key) : [],
    );
    const meaningful = MEANINGFUL_MODIFIERS.filter((word) => modifiers.includes(word));
    return [kindOf(statement), ...meaningful].join(' ').toUpperCase();
  });
  if (wanted === found) return undefined;
  return because(
    `It is a ${found}, and the original is a ${wanted}.`,
    `它是 ${found}，而原语句是 ${wanted}。`,
  );
};

const noSideEffects: Check = (_, { statement: { executableComment, locks, into } }) =>
  executableComment || locks.length > 0 || into
    ? because('It holds a lock, an INTO or a /*! comment.', '它含有锁、INTO 或 /*! 注释。')
    : undefined;

const noShorthand: Check = (_, { statement }) => shorthandNote(statement);

const knownNames: Check = (original, candidate) => {
  const found = candidate.problems.find(
    ({ message }) => !original.problems.some((old) => old.message === message),
  );
  return found && because(found.message, `名称无法解析：${found.message}`);
};

const noOtherTables: Check = (original, candidate) => {
  const added = candidate.tables.filter((table) => !original.tables.includes(table)).map(({ name }) => name);
  if (added.length === 0) return undefined;
  return because(
    `It uses ${listed(added)}, which the original does not.`,
    `它使用了原语句未使用的表 ${listed(added)}。`,
  );
};

const sameOutputs: Check = (original, candidate) => {
  const [wanted, found] = [original, candidate].map(({ outputs }) => listed(outputs.map(({ name }) => name)));
  // The server names a column as the statement or the table spells it; the real data settles the case.
  if (wanted!.toLowerCase() === found!.toLowerCase()) return undefined;
  return because(
    `Its columns are (${found}), and the original's are (${wanted}).`,
    `其输出列为 (${found})，而原语句为 (${wanted})。`,
  );
};

const samePlaceholders: Check = (original, candidate) => {
  const [wanted, found] = [original, candidate].map(({ statement }) =>
    listed([...new Set(placeholderNames(statement))].sort()),
  );
  return wanted === found
    ? undefined
    : because("Its placeholders are not the original's.", '其占位符与原语句不同。');
};

/** The trials see only today's value of a variable, so they cannot tell it from a literal. */
const sameVariables: Check = (original, candidate) => {
  const [wanted, found] = [original, candidate].map((facts) =>
    listed([...new Set(facts.all('variable').map((node) => facts.text(node).toLowerCase()))].sort()),
  );
  return wanted === found
    ? undefined
    : because("Its variables are not the original's.", '其变量与原语句不同。');
};

/** Those of `SET STATEMENT`, and of hints that do more than steer the plan. */
function settingsOf({ text, settings, comments }: Statement): Statement['settings'] {
  const hints = comments
    .map(({ start, end }) => text.slice(start, end))
    .filter((each) => each.startsWith('/*+'));
  const pattern = /\b(SET_VAR|MAX_EXECUTION_TIME|RESOURCE_GROUP)\s*\((?:\s*(\w+)\s*=)?((?:'[^']*'|[^)])*)/gi;
  const hinted = hints.flatMap((hint) => [...hint.matchAll(pattern)]);
  return [...settings, ...hinted.map(([, hint, name = hint!, value]) => ({ name, value: value! }))];
}

const allowedSettings: Check = (original, candidate) => {
  const spelled = ({ name, value }: Statement['settings'][number]) =>
    `${name.toLowerCase()} = ${value.trim()}`;
  const [before, after] = [settingsOf(original.statement), settingsOf(candidate.statement)];
  const changed = [
    ...after.filter((setting) => !before.map(spelled).includes(spelled(setting))),
    ...before.filter((setting) => !after.map(spelled).includes(spelled(setting))),
  ].find(({ name, value }) => !allowsSetting(original.context.target.engine, name, value));
  return (
    changed &&
    because(
      `It changes ${spelled(changed)}, which is not among the optimizer settings that a candidate may change.`,
      `它改动了 ${spelled(changed)}，这不在候选方案可改动的优化器设置之列。`,
    )
  );
};

const acceptedSyntax: Check = ({ context: { target }, statement }, candidate) => {
  const refused = listed(refusedSyntax(target, candidate.statement.text, statement.text));
  const { title } = target.engine;
  return refused ? because(`${title} does not take ${refused}.`, `${title} 不支持 ${refused}。`) : undefined;
};

const CHECKS = [
  sameKind,
  noSideEffects,
  noShorthand,
  knownNames,
  noOtherTables,
  sameOutputs,
  allowedSettings,
  acceptedSyntax,
];

/** Why a candidate must not go near a server, if there is a reason. Text that no rule wrote is read twice. */
export async function precheck(
  original: Facts,
  sql: string,
  byRule: boolean,
): Promise<Localized | undefined> {
  let candidate: Facts;
  try {
    candidate = analyse(sql, original.context);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    return because(error.message, `无法解析：${error.message}`);
  }
  for (const check of CHECKS) {
    const reason = check(original, candidate);
    if (reason) return reason;
  }
  // A rule tells which value each of its placeholders takes, so it may copy one.
  return byRule
    ? undefined
    : (samePlaceholders(original, candidate) ??
        sameVariables(original, candidate) ??
        readsOtherwise(candidate));
}

async function readsOtherwise(facts: Facts): Promise<Localized | undefined> {
  const reading = await secondReading(facts.statement.text);
  if (!reading) return undefined;
  const names = facts.all('table').flatMap(({ name, alias }) => [name.key, alias?.key]);
  const known = new Set(['dual', ...names, ...facts.sources.map(({ name }) => name.key)]);
  const agrees =
    reading.kinds.join() === kindOf(facts.statement) && reading.tables.every((name) => known.has(name));
  if (agrees) return undefined;
  const seen = `${listed(reading.kinds).toUpperCase()} (${listed(reading.tables)})`;
  return because(
    `Two parsers disagree on what it does: the second reads ${seen}.`,
    `两个解析器对其含义的理解不一致：第二个解析器读作 ${seen}。`,
  );
}
