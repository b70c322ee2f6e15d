import type { Rule } from '../rule.js';
import { antiJoinToNotExists } from './anti-join-to-not-exists.js';
import { groupedJoinToSubqueries } from './grouped-join-to-subqueries.js';
import { joinToExists } from './join-to-exists.js';
import { noBetterRowToExtreme } from './no-better-row-to-extreme.js';
import { optionalJoinToExists } from './optional-join-to-exists.js';
import { outerOrToKeys } from './outer-or-to-keys.js';
import { removeParentJoin } from './remove-parent-join.js';
import { removeSelfJoin } from './remove-self-join.js';
import { removeUnusedJoin } from './remove-unused-join.js';
import { spellOutJoins } from './spell-out-joins.js';

export const JOIN_RULES: readonly Rule[] = [
  removeUnusedJoin,
  removeSelfJoin,
  removeParentJoin,
  spellOutJoins,
  joinToExists,
  optionalJoinToExists,
  outerOrToKeys,
  antiJoinToNotExists,
  noBetterRowToExtreme,
  groupedJoinToSubqueries,
];
