import { expect, test } from 'vitest';
import { ServerBudget } from '../../src/database/budget.js';
import { BudgetError } from '../../src/database/failures.js';

test("a step's own budget ends with the step, and what it spent stays spent", async () => {
  const budget = new ServerBudget(10);
  await budget.within(100, async () => {
    expect(budget.grant(5000)).toBe(100);
    budget.spend(100);
    expect(() => budget.grant(1)).toThrow(BudgetError);
    budget.liftCeiling();
    expect(budget.grant(5000)).toBe(5000);
  });
  expect(budget.remainingMs).toBe(9900);
});
