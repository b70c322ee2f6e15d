import type { Facts } from '../../../facts/facts.js';
import { leavesOf } from '../../../facts/shape.js';
import type { Source } from '../../../facts/sources.js';
import type * as tree from '../../../sql/tree.js';
import { childrenOf, isExpression, isQuery, ownNodes } from '../../../sql/walk.js';
import { Formula, type Slot } from './formula.js';

/** What rows must be like for a statement to return something. */
export type Goal =
  | { readonly kind: 'all' | 'any'; readonly goals: readonly Goal[] }
  | { readonly kind: 'not'; readonly goal: Goal }
  /** Rows that may as well be missing: a subquery's, or the far side of an outer join. */
  | { readonly kind: 'exists' | 'maybe'; readonly goal: Goal }
  | { readonly kind: 'row'; readonly source: Source }
  | {
      readonly kind: 'compare';
      readonly operator: tree.ComparisonOperator;
      readonly slots: readonly [Slot, Slot];
    }
  /** A condition over `c0`, `c1`…, which only the server can work out. */
  | { readonly kind: 'test'; readonly sql: string; readonly slots: readonly Slot[] };

const all = (...goals: Goal[]): Goal => ({ kind: 'all', goals });
const not = (goal: Goal, negated = true): Goal => (negated ? { kind: 'not', goal } : goal);
const CONDITIONS = new Set(['comparison', 'is', 'between', 'inList', 'like']);
const MOST_BRANCHES = 6;
const MOST_EXPANSIONS = 200;

type Side = (formula: Formula) => string;

/** Reads the goals of a statement: one for each branch of its UNIONs. */
export class GoalReader {
  readonly goals: Goal[] = [];
  /** Every expression that was read. Each relates some columns and constants. */
  readonly formulas: Formula[] = [];
  /** Every test and comparison, wherever it stands. */
  readonly atoms = new Set<Goal>();
  #branch = 0;
  #expansions = 0;
  readonly #entered = new Set<tree.Query>();

  constructor(private readonly facts: Facts) {
    const { root } = facts.statement;
    const branches = Math.max(1, ...facts.all('setOperation').map((each) => leavesOf(each).length));
    for (; this.#branch < Math.min(branches, MOST_BRANCHES); this.#branch++) {
      this.#expansions = 0;
      if (root.kind !== 'insert') this.goals.push(isQuery(root) ? this.#query(root) : this.#block(root));
      else this.goals.push(all(this.#query(root.query), { kind: 'maybe', goal: this.#from(root.table) }));
    }
  }

  #query(query: tree.Query): Goal {
    if (this.#entered.has(query) || ++this.#expansions > MOST_EXPANSIONS) return all();
    this.#entered.add(query);
    let goal = all();
    if (query.kind === 'select') goal = this.#block(query);
    else if (query.kind === 'parenthesized') goal = this.#query(query.query);
    else if (query.kind === 'setOperation') goal = this.#setOperation(query);
    this.#entered.delete(query);
    return goal;
  }

  /** One branch gives the row. Others may give the same row, which is what tells UNION from UNION ALL. */
  #setOperation(query: tree.SetOperation): Goal {
    const leaves = leavesOf(query);
    const main = leaves[query.operator === 'UNION' ? this.#branch % leaves.length : 0]!;
    const others = leaves.slice(0, MOST_BRANCHES).filter((leaf) => leaf !== main);
    const alike = others.map((leaf): Goal => {
      const same = this.facts
        .outputsOf(main)
        .map((_, at) => this.#compare(resultOf(main, at), '<=>', resultOf(leaf, at)));
      const goal = all(this.#query(leaf), ...same);
      return query.operator === 'INTERSECT' ? goal : { kind: 'any', goals: [all(), all(), goal] };
    });
    return all(this.#query(main), ...alike);
  }

  #block(block: tree.Block): Goal {
    const filters = [block.where, block.kind === 'select' ? block.having : undefined];
    const rest = childrenOf(block).filter(
      (node) =>
        node !== block.from &&
        node.kind !== 'commonTable' &&
        node.kind !== 'limit' &&
        !filters.includes(node as tree.Expression),
    );
    return all(
      block.from ? this.#from(block.from) : all(),
      ...filters.flatMap((filter) => (filter ? this.#condition(filter) : [])),
      ...rest.map((node) => this.#value(node)),
    );
  }

  /** An expression that filters nothing. Its conditions are noted, and its subqueries may get rows. */
  #value(node: tree.Node): Goal {
    if (node.kind === 'star') {
      const block = this.facts.blockOf(node) as tree.Select;
      const shown = this.facts.parentOf(block)?.kind === 'exists' ? [] : this.facts.outputsOf(block);
      for (const output of shown) this.#formula().ofOutput(output);
      return all();
    }
    if (!isExpression(node)) return all(...childrenOf(node).map((child) => this.#value(child)));
    this.#formula().of(node);
    const isCondition = (each: tree.Node) => CONDITIONS.has(each.kind) || childrenOf(each).some(isQuery);
    const inside = (each: tree.Node): Goal[] => {
      if (each.kind === 'subquery') return [{ kind: 'maybe', goal: this.#query(each.query) }];
      if (!isCondition(each)) return childrenOf(each).flatMap(inside);
      return [{ kind: 'any', goals: [all(), this.#condition(each as tree.Expression)] }];
    };
    return all(...inside(node));
  }

  #from(from: tree.From): Goal {
    if (from.kind !== 'join') {
      const source = this.facts.sourceOf(from);
      if (from.kind === 'jsonTable') return this.#value(from.document);
      return source.query ? this.#query(source.query) : { kind: 'row', source };
    }
    const shared = this.facts.sharedColumns(from).map(([left, right]) =>
      this.#compare(
        (each) => each.ofColumn(left),
        '=',
        (each) => each.ofColumn(right),
      ),
    );
    const on = all(...shared, from.on ? this.#condition(from.on) : all());
    const [near, far] = from.type === 'right' ? [from.right, from.left] : [from.left, from.right];
    const joined = all(this.#from(far), on);
    return all(this.#from(near), from.type === 'inner' ? joined : { kind: 'maybe', goal: joined });
  }

  #condition(node: tree.Expression): Goal {
    switch (node.kind) {
      case 'and':
      case 'or':
        return {
          kind: node.kind === 'and' ? 'all' : 'any',
          goals: node.terms.map((term) => this.#condition(term)),
        };
      case 'not':
        return not(this.#condition(node.operand));
      case 'exists':
        return { kind: 'exists', goal: this.#query(node.query) };
      case 'inQuery':
        return not(this.#member(node.operand, '=', node.query), node.negated);
      case 'quantified':
        return this.#member(node.operand, node.operator, node.query);
      default:
        return this.#predicate(node);
    }
  }

  #predicate(node: tree.Expression): Goal {
    const subqueries = ownNodes(node)
      .filter(isQuery)
      .map((query): Goal => ({ kind: 'maybe', goal: this.#query(query) }));
    if (node.kind !== 'comparison')
      return all(
        ...subqueries,
        this.#test((each) => each.of(node)),
      );
    const [left, right] = [sidesOf(node.left), sidesOf(node.right)];
    const pairwise = left.length === right.length && (left.length === 1 || node.operator === '=');
    const atoms = pairwise
      ? left.map((side, at) => this.#compare(side, node.operator, right[at]!))
      : [this.#test((each) => each.of(node))];
    return all(...subqueries, ...atoms);
  }

  #member(operand: tree.Expression, operator: tree.ComparisonOperator, query: tree.Query): Goal {
    const matches = sidesOf(operand).map((side, at) => this.#compare(side, operator, resultOf(query, at)));
    return { kind: 'exists', goal: all(this.#query(query), ...matches) };
  }

  #compare(left: Side, operator: tree.ComparisonOperator, right: Side): Goal {
    const formula = this.#formula();
    const [one, other] = [left(formula), right(formula)];
    const plain = !formula.counts && /^\(*c0\)* \(*c1\)*$/.test(`${one} ${other}`);
    if (!plain) return this.#atom(formula, `(${one}) ${operator} (${other})`);
    const goal: Goal = { kind: 'compare', operator, slots: formula.slots as [Slot, Slot] };
    this.atoms.add(goal);
    return goal;
  }

  #test(write: Side): Goal {
    const formula = this.#formula();
    return this.#atom(formula, write(formula));
  }

  #atom({ counts, slots }: Formula, sql: string): Goal {
    if (counts || slots.length === 0) return all();
    const goal: Goal = { kind: 'test', sql, slots };
    this.atoms.add(goal);
    return goal;
  }

  #formula(): Formula {
    const formula = new Formula(this.facts, this.#branch);
    this.formulas.push(formula);
    return formula;
  }
}

const resultOf =
  (query: tree.Query, position: number): Side =>
  (formula) =>
    formula.ofResult(query, position);

function sidesOf(node: tree.Expression): Side[] {
  return (node.kind === 'row' ? node.items : [node]).map((item) => (formula) => formula.of(item));
}
