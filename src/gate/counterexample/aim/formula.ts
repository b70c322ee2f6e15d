import { sameName, type Column } from '../../../catalog/catalog.js';
import { isConstant } from '../../../facts/deterministic.js';
import type { Facts } from '../../../facts/facts.js';
import { isAggregate } from '../../../facts/functions.js';
import { leavesOf } from '../../../facts/shape.js';
import type { Output, SourceColumn } from '../../../facts/sources.js';
import { applyEdits } from '../../../sql/edits.js';
import { isTrivia, tokenize, valueOf } from '../../../sql/lexer.js';
import type { Node, Query } from '../../../sql/tree.js';
import { childrenOf, isExpression, isQuery } from '../../../sql/walk.js';

/** A stored column of one use of a table. */
export type Slot = SourceColumn & { readonly stored: Column };

const DEEPEST = 12;
/** On a group of one row, these give that row's value. */
const PASS_THROUGH = /^(SUM|AVG|MIN|MAX|GROUP_CONCAT|LAG|LEAD|FIRST_VALUE|LAST_VALUE)$/;

/** Writes expressions over stored columns alone, named `c0`, `c1`…, through aliases, derived tables and subqueries. */
export class Formula {
  readonly slots: Slot[] = [];
  readonly literals: string[] = [];
  /** Constants that the server must work out, such as `NOW() - INTERVAL 7 DAY`. */
  readonly computed: string[] = [];
  /** It depends on a number of rows, so one row cannot decide it. */
  counts = false;
  #depth = 0;

  /** `branch` says which branch of each UNION is followed. */
  constructor(
    private readonly facts: Facts,
    private readonly branch: number,
  ) {}

  of(node: Node): string {
    const { facts } = this;
    const binding = facts.bindingOf(node);
    if (binding) return binding.output ? this.ofOutput(binding.output) : this.ofColumn(binding.column);
    if (node.kind === 'subquery') return this.ofResult(node.query, 0);
    if (node.kind === 'call' && (node.over || isAggregate(node))) {
      const [first] = node.args.map((argument) => this.of(argument));
      this.counts ||= !PASS_THROUGH.test(node.name);
      return first ?? '1';
    }
    if (node.kind === 'literal') {
      if (node.type === 'hex' || node.type === 'bit')
        this.computed.push(facts.text(node), `${facts.text(node)} + 0`);
      else if (node.type !== 'null') this.literals.push(node.value);
    } else if (['call', 'binary', 'cast', 'variable', 'unary'].includes(node.kind)) {
      if (isExpression(node) && isConstant(facts, node)) this.computed.push(facts.text(node));
    }
    const children = childrenOf(node);
    if (node.kind === 'column' || children.some(isQuery)) this.counts = true;
    const edits = children.flatMap((child) => {
      if (isQuery(child)) return [];
      return { start: child.start, end: child.end, text: this.of(child) };
    });
    return applyEdits(facts.statement.text, edits, node);
  }

  ofResult(query: Query, position: number): string {
    const leaves = leavesOf(query);
    // The rows of INTERSECT and EXCEPT come from the first branch.
    const unites = query.kind !== 'setOperation' || query.operator === 'UNION';
    return this.ofOutput(this.facts.outputsOf(leaves[unites ? this.branch % leaves.length : 0]!)[position]);
  }

  ofOutput(output: Output | undefined): string {
    if (!output || this.#depth > DEEPEST || this.literals.length > 10_000) return this.#unknown();
    this.#depth++;
    const text = output.column
      ? this.ofColumn(output.column)
      : output.expression && `(${this.of(output.expression)})`;
    this.#depth--;
    return text ?? this.#unknown();
  }

  ofColumn(column: SourceColumn): string {
    const { source, stored, position } = column;
    if (!stored) return source.query ? this.ofResult(source.query, position) : this.#unknown();
    if (stored.generated) return this.#ofGenerated(column, stored.generated.expression);
    if (!this.slots.includes(column as Slot)) this.slots.push(column as Slot);
    return `c${this.slots.indexOf(column as Slot)}`;
  }

  #ofGenerated({ source, position }: SourceColumn, expression: string): string {
    const tokens = tokenize(expression, this.facts.mode).filter((token) => !isTrivia(token));
    const edits = tokens.flatMap((token, at) => {
      const text = valueOf(token, this.facts.mode);
      if (token.kind === 'string' || token.kind === 'number') this.literals.push(text);
      const isName = (token.kind === 'word' || token.kind === 'quoted') && tokens[at + 1]?.key !== '(';
      const read = isName && source.columns.find((each) => sameName(each.name, text));
      if (!read || (read.stored?.generated && read.position >= position)) return [];
      return { start: token.start, end: token.end, text: this.ofColumn(read) };
    });
    return `(${applyEdits(expression, edits)})`;
  }

  #unknown(): string {
    this.counts = true;
    return 'NULL';
  }
}
