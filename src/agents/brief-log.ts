import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { planSchema } from '../engines/plan.js';
import { shardRoutingSchema } from '../facts/routing/routing.js';
import { verdictSchema } from '../gate/verdict.js';
import { sqlModeOf } from '../sql/mode.js';
import { LANGUAGES } from '../support/language.js';
import { readStored, writeStored } from '../support/stored-json.js';
import { routingSchema, type Advisors, type Brief } from './contracts.js';
import { modeNames } from './prompt/server.js';

const BRIEFS = 'briefs';

const entry = z.object({ id: z.string(), text: z.string() });
const attempt = z.object({
  sql: z.string(),
  create_index_ddl: z.array(z.string()).readonly(),
  verdict: verdictSchema.optional(),
  reason: z.string().optional(),
  witness: z.string().optional(),
  speedup: z.number().optional(),
  plan: planSchema.optional(),
});

const questionSchema = z.discriminatedUnion('step', [
  z.object({
    step: z.literal('matchRules'),
    prefiltered: z.array(entry.extend({ holds: z.boolean().optional() })).readonly(),
  }),
  z.object({ step: z.literal('route'), built_in: routingSchema }),
  z.object({ step: z.literal('rewrite') }),
  z.object({ step: z.literal('index') }),
  z.object({
    step: z.literal('review'),
    candidate: attempt.extend({ original: z.string(), verdict: verdictSchema, byRule: z.boolean() }),
  }),
]);
type Question = z.infer<typeof questionSchema>;

/** The part of a brief that came from a server, the rule library or the built-in advisors. */
const loggedBriefSchema = z.object({
  question: questionSchema,
  round: z.number(),
  language: z.enum(LANGUAGES),
  all_agents: z.boolean(),
  /** Only after the first round, whose statement and plan are the case's own. */
  input: z.object({ sql: z.string(), plan: planSchema.optional() }).optional(),
  features: z.record(z.string(), z.boolean()),
  sql_mode: z.string(),
  with_triggers: z.array(z.string()),
  used_columns: z.record(z.string(), z.array(z.string()).readonly()),
  routes: shardRoutingSchema.optional(),
  matched: z.array(entry).readonly(),
  rule_ids: z.array(z.string()).readonly(),
  attempts: z.array(attempt).readonly(),
});
export type LoggedBrief = z.infer<typeof loggedBriefSchema>;

/** Keeps what each sub-agent was asked beside the call log, so that the same prompts can be built with no server. */
export function logBriefs(advisors: Advisors, folder: string, all_agents: boolean): Advisors {
  const counts = new Map<number, number>();

  async function logged<Reply>(brief: Brief, question: Question, ask: () => Promise<Reply>): Promise<Reply> {
    const { round, language, sql, plan, target, mode, relations, routes, matched, ruleIds, attempts } = brief;
    const count = (counts.get(round) ?? 0) + 1;
    counts.set(round, count);
    await writeStored(join(folder, BRIEFS, `${round}-${count}-${question.step}.json`), {
      question,
      round,
      language,
      all_agents,
      input: round > 1 ? { sql, plan } : undefined,
      features: { ...target.features },
      sql_mode: modeNames(mode).join(),
      with_triggers: relations.flatMap(({ relation }) =>
        relation.kind === 'table' && relation.hasTriggers ? relation.name : [],
      ),
      used_columns: Object.fromEntries(relations.map(({ relation, used }) => [relation.name, used])),
      routes,
      matched,
      rule_ids: ruleIds,
      attempts,
    } satisfies LoggedBrief);
    return ask();
  }

  return {
    matchRules: (brief, prefiltered) =>
      logged(brief, { step: 'matchRules', prefiltered }, () => advisors.matchRules(brief, prefiltered)),
    route: (brief, built_in) =>
      logged(brief, { step: 'route', built_in }, () => advisors.route(brief, built_in)),
    rewrite: (brief) => logged(brief, { step: 'rewrite' }, () => advisors.rewrite(brief)),
    index: (brief) => logged(brief, { step: 'index' }, () => advisors.index(brief)),
    review: (brief, candidate) =>
      logged(brief, { step: 'review', candidate }, () => advisors.review(brief, candidate)),
    record: () => advisors.record(),
  };
}

/** In the order in which they were asked. */
export async function readBriefs(folder: string): Promise<LoggedBrief[]> {
  const names = (await readdir(join(folder, BRIEFS))).filter((name) => name.endsWith('.json'));
  names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const briefs = await Promise.all(
    names.map((name) => readStored(join(folder, BRIEFS, name), loggedBriefSchema)),
  );
  return briefs.filter((brief) => brief !== undefined);
}

/** The brief as it was. `fresh` is the first round's, built again from the case's statement and evidence. */
export function restoreBrief(logged: LoggedBrief, fresh: Brief): Brief {
  const {
    round,
    input,
    features,
    sql_mode,
    with_triggers,
    used_columns,
    routes,
    matched,
    rule_ids,
    attempts,
  } = logged;
  return {
    ...fresh,
    ...(input && { sql: input.sql, plan: input.plan }),
    round,
    target: { ...fresh.target, features: { ...fresh.target.features, ...features } },
    mode: sqlModeOf(sql_mode),
    relations: fresh.relations.map(({ relation, used }) => ({
      relation: { ...relation, hasTriggers: with_triggers.includes(relation.name) },
      used: used_columns[relation.name] ?? used,
    })),
    routes,
    matched,
    ruleIds: rule_ids,
    attempts,
  };
}
