import { UserError } from '../support/errors.js';
import type { Engine } from './engine.js';
import { pastedRows } from './explain/pasted-rows.js';
import type { Plan } from './plan.js';
import { ENGINES } from './registry.js';

/** Reads an EXPLAIN copied from a client. A plan in another engine's form is read as that engine's. */
export function readPastedPlan(text: string, engine: Engine): Plan {
  const rows = pastedRows(text);
  const plan = engine.readPlan(rows) ?? ENGINES.map((other) => other.readPlan(rows)).find(Boolean);
  if (plan) return plan;
  throw new UserError(
    'No plan was found in the text. Paste the whole output of EXPLAIN, with its column names, as a table, \\G rows, a tree or JSON.',
  );
}
