import { StatementError, TimeLimitError } from '../../database/failures.js';
import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isGrouped } from '../../facts/shape.js';
import { isQuery } from '../../sql/walk.js';
import { writeShapeOf } from '../compare/write-targets.js';
import { EMPTY } from './data/tiny-database.js';
import { REASONS, Undecided } from './outcome.js';
import { invalid, type Side } from './prepare.js';
import { inexactUsesOf } from './stages/inexact-uses.js';
import type { ScratchTables } from './stages/scratch-tables.js';
import type { Shadows } from './stages/shadows.js';
import { Reading, shapesOf, watchedBy, Writing, type Effect, type Subject } from './subjects.js';

export type Pair<Item> = readonly [original: Item, candidate: Item];

/** How two statements are to be compared. */
export interface MatchUp {
  readonly statements: Pair<Facts>;
  readonly writes: boolean;
  /** What the trials run. */
  readonly subjects: Pair<Subject>;
  readonly onEmpty: Pair<Effect>;
  /** The original where the order of rows can be chosen. Without it, `steady` says whether order cannot matter. */
  readonly reordered?: Subject | undefined;
  readonly steady: boolean;
  /** Another way to run them, which must show a difference too. */
  readonly confirming: () => Promise<Pair<Subject>>;
  readonly confirmsOnTables: boolean;
  /** A difference may come from how the trials run, and not from the statements. */
  readonly inexact: boolean;
}

/** Errors that a statement would raise on the real tables too: names, syntax, and the shapes of operands. */
const INVALID = new Set([
  1052, 1054, 1056, 1060, 1064, 1066, 1111, 1222, 1241, 1247, 1248, 1267, 1271, 1305, 1582, 1630, 3065,
]);
const SIDES: Pair<Side> = ['original', 'candidate'];

/** Shadows are the quickest, so they run the trials when they can. Scratch tables confirm, and run what shadows cannot. */
export async function matchUp(
  statements: Pair<Facts>,
  shadows: Shadows,
  scratch: ScratchTables | undefined,
): Promise<MatchUp> {
  const [original, candidate] = statements;
  const { environment } = shadows.session;
  const writes = !isQuery(original.statement.root);
  if (writes === isQuery(candidate.statement.root))
    throw invalid('candidate', 'One statement reads, and the other writes.');

  const onTables = async (tables: ScratchTables): Promise<Pair<Subject>> => {
    await tables.create(statements.flatMap((facts) => facts.tables)).catch((error: unknown) => {
      if (!(error instanceof StatementError)) throw error;
      throw new Undecided({
        en: `The scratch tables could not be made. ${error.message}`,
        zh: `无法创建临时表。${error.message}`,
      });
    });
    return both(statements, (facts) =>
      writes
        ? new Writing(tables, facts.statement.text, watchedBy(statements))
        : Reading.of(facts, tables, environment)!,
    );
  };
  const readings = both(statements, (facts) => Reading.of(facts, shadows, environment));
  const [shape, otherShape] = both(statements, (facts) => writeShapeOf(facts.statement, shapesOf(facts)));
  const [uses, otherUses] = both(statements, (facts) => inexactUsesOf(facts, shadows.dialect));
  const inexact = Boolean(uses || otherUses) || statements.some(resolvesConflicts);
  const common = { statements, writes, confirmsOnTables: !!scratch, steady: isSteady(original) };

  const shadowed =
    readings[0] && readings[1] && shape === otherShape ? (readings as Pair<Subject>) : undefined;
  const onEmpty = shadowed && (await effectsOnEmpty(shadowed));
  const refused = onEmpty?.findIndex(isRefusal) ?? -1;
  const refusal = onEmpty?.[refused] as StatementError | undefined;
  if (refusal && INVALID.has(refusal.errno) && !scratch) throw invalid(SIDES[refused]!, refusal.message);

  const usable = shadowed && onEmpty && !refusal && (scratch ? !inexact : uses === otherUses);
  if (usable) {
    // Shadows have no keys, so they run without ONLY_FULL_GROUP_BY. Only tables can say whether it is met.
    if (scratch && (writes || statements.some(({ blocks }) => blocks.some(isGrouped))))
      await validated(await onTables(scratch));
    const second = both(statements, (facts) => Reading.of(facts, shadows.unoptimized, environment)!);
    const confirming = async () => (scratch ? onTables(scratch) : second);
    return { ...common, subjects: shadowed, onEmpty, reordered: shadowed[0], confirming, inexact };
  }
  if (!scratch) {
    const { en, zh } = REASONS.needsTables;
    const detail = refusal ? ` ${refusal.message}` : '';
    throw new Undecided({ en: en + detail, zh: zh + detail }, { needsTables: true });
  }
  const subjects = await onTables(scratch);
  const reordered =
    refused === 0 || (writes && original.statement.root.kind === 'insert' && inexact)
      ? undefined
      : readings[0];
  return {
    ...common,
    subjects,
    onEmpty: await validated(subjects),
    reordered,
    confirming: () => onTables(scratch),
    inexact: false,
  };
}

export const both = <From, To>([one, other]: Pair<From>, change: (item: From) => To): Pair<To> => [
  change(one),
  change(other),
];

async function effectsOnEmpty([one, other]: Pair<Subject>): Promise<Pair<Effect>> {
  return [(await one.effects([EMPTY]))[0]!, (await other.effects([EMPTY]))[0]!];
}

const isRefusal = (effect: Effect) => effect instanceof StatementError && !(effect instanceof TimeLimitError);

async function validated(subjects: Pair<Subject>): Promise<Pair<Effect>> {
  const effects = await effectsOnEmpty(subjects);
  const refused = effects.findIndex(isRefusal);
  if (refused >= 0) throw invalid(SIDES[refused]!, (effects[refused] as StatementError).message);
  return effects;
}

/** What IGNORE, REPLACE or ON DUPLICATE KEY makes of a row, its stand-in does not show. */
function resolvesConflicts({ statement: { root } }: Facts): boolean {
  if (isQuery(root)) return false;
  return (
    root.modifiers.some(({ key }) => key === 'ignore') ||
    (root.kind === 'insert' && (root.replace || root.onDuplicate.length > 0))
  );
}

function isSteady(facts: Facts): boolean {
  const { root } = facts.statement;
  const ordered = facts
    .all('call')
    .some(
      ({ name, over, orderBy }) => over ?? (/GROUP_CONCAT|AGG$|ANY_VALUE/.test(name) && orderBy.length === 0),
    );
  const cutsWrite = !isQuery(root) && root.kind !== 'insert' && root.limit;
  return isDeterministic(facts, root) && !ordered && !cutsWrite;
}
