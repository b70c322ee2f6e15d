import { missingContextOf } from '../catalog/shard-context.js';
import { lowerVerdict, type Verdict } from '../gate/verdict.js';
import type { Model } from '../models/model.js';
import { tokenize } from '../sql/lexer.js';
import { logBriefs } from './brief-log.js';
import { skillsOf, type Advisors, type Brief } from './contracts.js';
import { Dispatcher, type DispatchOptions } from './dispatcher.js';
import { rewriteTask } from './dml-advisor.js';
import { indexTask } from './index-advisor.js';
import { reviewTask } from './review.js';
import { RULE_MATCH, ruleMatchTask, rulesThatFit } from './rule-match.js';
import { routingTask } from './skill-analysis.js';

/** The verdicts with which a candidate is handed to the user. */
const DELIVERED: readonly Verdict[] = ['approved', 'below_threshold', 'unmeasured'];

export interface AdvisorOptions extends DispatchOptions {
  /** Call rule match, routing and review even where they cannot change the outcome. */
  readonly always?: boolean;
}

/** The five sub-agents on one model, for one case. */
export function modelAdvisors(model: Model, { always = false, ...options }: AdvisorOptions): Advisors {
  return logBriefs(advisorsOn(new Dispatcher(model, options), always), options.folder, always);
}

function advisorsOn(dispatcher: Dispatcher, always: boolean): Advisors {
  return {
    // Guards in code have the last word on their own rules, so the model decides only the user's.
    async matchRules(brief, prefiltered) {
      const undecided = prefiltered.filter(({ holds }) => holds === undefined);
      if (undecided.length === 0 && !always) return undefined;
      const offered = rulesThatFit(brief.sql, undecided.length > 0 ? undecided : prefiltered);
      if (offered.length < undecided.length) {
        dispatcher.fail({
          agent: RULE_MATCH.name,
          round: brief.round,
          kind: 'overflow',
          message: `${undecided.length} of your rules passed the prefilter, and only the ${offered.length} closest fit the token budget and were checked. Narrow their expressions.`,
        });
      }
      const reply = await dispatcher.ask(ruleMatchTask(brief, offered), brief);
      if (!reply) return undefined;
      const matched = prefiltered.filter(({ id, holds }) => holds ?? reply.matched_rule_ids.includes(id));
      return { matched_rule_ids: matched.map(({ id }) => id) };
    },

    async route(brief, builtIn) {
      if (builtIn.needs_dml_rewrite && builtIn.needs_index_evidence && !always) return undefined;
      const reply = await dispatcher.ask(routingTask(brief), brief);
      if (!reply) return undefined;
      const needs = {
        needs_dml_rewrite: builtIn.needs_dml_rewrite || reply.needs_dml_rewrite,
        needs_index_evidence: builtIn.needs_index_evidence || reply.needs_index_evidence,
      };
      const skills = skillsOf(needs);
      const overruled = skills.length > skillsOf(reply).length;
      const reason = overruled ? `${builtIn.reason} ${reply.reason}` : reply.reason;
      return { ...builtIn, ...needs, skills, reason };
    },

    async rewrite(brief) {
      const reply = withEvidence(await dispatcher.ask(rewriteTask(brief), brief), brief);
      const unchanged = reply && spelled(reply.dml_candidate_sql, brief) === spelled(brief.sql, brief);
      return unchanged ? { ...reply, dml_candidate_sql: brief.sql } : reply;
    },

    async index(brief) {
      return withEvidence(await dispatcher.ask(indexTask(brief), brief), brief);
    },

    async review(brief, candidate) {
      if (!always && (candidate.byRule || !DELIVERED.includes(candidate.verdict))) return undefined;
      const reply = await dispatcher.ask(reviewTask(brief, candidate), brief);
      return reply && { ...reply, verdict: lowerVerdict(candidate.verdict, reply.verdict) };
    },

    record: () => structuredClone(dispatcher.record),
  };
}

/** What is missing is a fact about the evidence: a model can neither add to it nor clear it. */
function withEvidence<Reply>(reply: Reply | undefined, { distributed }: Brief): Reply | undefined {
  return reply && { ...reply, missing_context: missingContextOf(distributed) };
}

/** A statement without its layout, plain comments and closing semicolon. */
function spelled(sql: string, { mode }: Brief): string {
  const tokens = tokenize(sql, mode).filter(({ kind, key }) => kind !== 'comment' && key !== ';');
  return tokens.map(({ text }) => text).join(' ');
}
