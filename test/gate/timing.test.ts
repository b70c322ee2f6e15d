import { describe, expect, test } from 'vitest';
import { ServerBudget } from '../../src/database/budget.js';
import { SAME } from '../../src/gate/compare/comparison.js';
import { Referee } from '../../src/gate/referee.js';
import type { Subject } from '../../src/gate/subjects/subject.js';
import { timingOf, wantsAnotherRound } from '../../src/gate/timing.js';
import { lowerVerdict, verdictOf, type Evidence } from '../../src/gate/verdict.js';
import { parseStatement } from '../../src/sql/parse.js';

const rounds = (ratios: number[], candidateMs = 100) =>
  ratios.map((ratio) => ({ originalMs: ratio * candidateMs, candidateMs }));

describe('telling a gain from noise', () => {
  test.each([
    [[30], true],
    [[1.6], false],
    [[1.3, 1.32], true],
    [[1.2, 1.9], false],
    [[1.5, 0.97, 1.4], false],
    [[1.02, 1.03, 1.02, 1.04, 1.03], false],
    [[0.6, 1.2, 1.25, 1.3, 1.3, 1.4, 2.5], true],
  ])('ratios %j: %s', (ratios, beyondNoise) => {
    expect(timingOf(rounds(ratios)).beyond_noise).toBe(beyondNoise);
  });

  test('one spoiled round does not hide a clear gain, and one lucky round makes none', () => {
    const against = (originalMs: number, times: number[]) =>
      timingOf(times.map((candidateMs) => ({ originalMs, candidateMs }))).beyond_noise;
    expect(against(240, [100, 270, 90, 110, 95])).toBe(true);
    expect(against(240, [230, 270, 90, 200, 250])).toBe(false);
  });

  test('a gain smaller than a round trip is none', () => {
    expect(timingOf(rounds([1.5, 1.5, 1.5, 1.5], 0.1)).beyond_noise).toBe(false);
  });

  test('a clear answer takes few rounds, and a close one more', () => {
    expect(wantsAnotherRound(rounds([30]))).toBe(false);
    expect(wantsAnotherRound(rounds([1, 0.9]))).toBe(false);
    expect(wantsAnotherRound(rounds([1.3, 0.9]))).toBe(true);
    expect(wantsAnotherRound(rounds([30], 0.3))).toBe(true);
  });
});

test.each([
  [true, 2],
  [false, 3],
])(
  'past its share of server time, a plain connection (%s) is timed for %i rounds',
  async (isPlainConnection, count) => {
    const budget = new ServerBudget();
    const subject = {
      observe: async ({ text }) => {
        const ms = text === 'SELECT 1' ? 200 : 100;
        budget.spend(ms);
        return { ms, rows: 1, digests: [] };
      },
      compare: () => SAME,
      together: (work) => work(),
    } as Subject;
    const referee = new Referee(subject, budget, async () => parseStatement('SELECT 1'));
    await referee.baseline();
    budget.spend(2000);
    const conditions = { switchesIndexes: false, burdensOriginal: false, isPlainConnection };
    const { timing } = await referee.confirm(async () => parseStatement('SELECT 2'), conditions);
    expect(timing).toMatchObject({ rounds: count, speedup: 2, beyond_noise: true });
  },
);

describe('verdicts', () => {
  const measured = (outcome: 'same' | 'different' | 'undecided' | 'stopped', ratio: number) => ({
    confirmation: { outcome, timing: timingOf(rounds([ratio, ratio, ratio, ratio])) },
  });

  test.each<[Partial<Evidence>, string]>([
    [measured('same', 1.25), 'approved'],
    [measured('same', 1.2), 'below_threshold'],
    [measured('same', 1.01), 'no_gain'],
    [measured('different', 9), 'functional_risk'],
    [measured('undecided', 9), 'functional_risk'],
    [{ ...measured('undecided', 9), vouchedFor: true }, 'approved'],
    [{ ...measured('same', 9), refuted: true }, 'functional_risk'],
    [{ confirmation: { outcome: 'stopped' } }, 'no_gain'],
    [{}, 'unmeasured'],
  ])('case %#', (evidence, verdict) => {
    expect(verdictOf({ refuted: false, vouchedFor: false, thresholdPercent: 20, ...evidence })).toBe(verdict);
  });

  test('a review only lowers', () => {
    expect(lowerVerdict('approved', 'functional_risk')).toBe('functional_risk');
    expect(lowerVerdict('no_gain', 'approved')).toBe('no_gain');
    expect(lowerVerdict('unmeasured', 'approved')).toBe('unmeasured');
  });
});
