import { planStep, type Plan, type PlanStep } from '../plan.js';
import { kindOfOperator, planFromOutline } from './steps.js';

/** A line of a drawn tree as its depth and its text, without the indentation and the branches. */
export function indented(line: string): { depth: number; text: string } {
  const text = line.replace(/^(?:[\s│├└─|`+]|-+>?)*/, '');
  return { depth: line.length - text.length, text: text.trimEnd() };
}

/** Reads a tree with one operator on each line. `stepOf` gives undefined for a line that holds none. */
export function readOutline(
  lines: readonly string[],
  stepOf: (text: string) => PlanStep | undefined,
): Plan | undefined {
  return planFromOutline(
    lines.map(indented).flatMap(({ depth, text }) => {
      const step = stepOf(text);
      return step ? { depth, step } : [];
    }),
  );
}

export function namedStep(operator: string, details?: Partial<PlanStep>): PlanStep {
  return planStep(operator, kindOfOperator(operator), details);
}
