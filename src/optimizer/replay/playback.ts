import { modelAdvisors, type AdvisorOptions } from '../../agents/advisors.js';
import { restoreBrief, type LoggedBrief } from '../../agents/brief-log.js';
import type {
  Advisors,
  Brief,
  DmlAdvice,
  IndexAdvice,
  Review,
  Routing,
  RuleMatch,
} from '../../agents/contracts.js';
import type { Model } from '../../models/model.js';

/** What the sub-agents answered in one round. */
export interface Answers {
  matchRules?: RuleMatch;
  route?: Routing;
  rewrite?: DmlAdvice;
  index?: IndexAdvice;
  review?: Review;
}

export interface Playback extends Advisors {
  /** By round. Empty until the optimizer has asked its first question. */
  readonly answers: ReadonlyMap<number, Answers>;
}

/**
 * Puts the recorded questions of every round to the real sub-agents, and gives the optimizer their answers.
 * Today's built-in rules and advisors thus never change a prompt.
 */
export function playback(briefs: readonly LoggedBrief[], model: Model, options: AdvisorOptions): Playback {
  const advisors = modelAdvisors(model, options);
  const answers = new Map<number, Answers>();
  let played: Promise<unknown> | undefined;

  async function ask({ question }: LoggedBrief, brief: Brief): Promise<Answers> {
    switch (question.step) {
      case 'matchRules':
        return { matchRules: await advisors.matchRules(brief, question.prefiltered) };
      case 'route':
        return { route: (await advisors.route(brief, question.built_in)) ?? question.built_in };
      case 'rewrite':
        return { rewrite: await advisors.rewrite(brief) };
      case 'index':
        return { index: await advisors.index(brief) };
      case 'review':
        return { review: await advisors.review(brief, question.candidate) };
    }
  }

  /** In the recorded order, so that a recorded stall halts the same calls. The two advisors run together. */
  async function playAll(fresh: Brief): Promise<void> {
    const running = [];
    for (const [at, logged] of briefs.entries()) {
      const keep = (answer: Answers) =>
        answers.set(logged.round, { ...answers.get(logged.round), ...answer });
      running.push(ask(logged, restoreBrief(logged, fresh)).then(keep));
      if (briefs[at + 1]?.question.step !== 'index') await Promise.all(running);
    }
  }

  async function answersFor(fresh: Brief): Promise<Answers> {
    await (played ??= playAll(fresh));
    return answers.get(fresh.round) ?? {};
  }

  return {
    answers,
    // The recorded match is about the recorded library, and the recorded review about a measurement.
    matchRules: (brief) => answersFor(brief).then(() => undefined),
    review: (brief) => answersFor(brief).then(() => undefined),
    route: async (brief) => (await answersFor(brief)).route,
    rewrite: async (brief) => (await answersFor(brief)).rewrite,
    index: async (brief) => (await answersFor(brief)).index,
    record: () => advisors.record(),
  };
}
