import type { LoggedBrief } from '../../agents/brief-log.js';
import type { RuleEntry } from '../../agents/contracts.js';
import { citesContext } from '../../agents/skill-analysis.js';
import type { Report } from '../report.js';
import type { Fixture } from './fixture.js';
import type { Answers, Playback } from './playback.js';

export const DISPATCH_REPORT = 'dispatch_poc_report.json';

interface SessionTokens {
  readonly peak_input_tokens: number;
  readonly total_input_tokens: number;
  readonly api_calls: number;
}

export interface DispatchReport {
  readonly case_id: string;
  readonly main_session: SessionTokens;
  readonly sub_session: SessionTokens;
  readonly routing_result: {
    readonly selected_skills: readonly string[];
    readonly matched_rule_count: number;
    readonly missing_context_count: number;
  };
  readonly quality_checks: {
    readonly matched_rule_entries_intact: boolean;
    readonly routing_reason_references_distributed_context: boolean;
    readonly missing_context_triggers_main_retry: boolean;
  };
}

/** `retry` is the same case run again with what was missing, or `report` itself when nothing was. */
export function dispatchReport(
  fixture: Fixture,
  played: Playback,
  report: Report,
  retry: Report,
): DispatchReport {
  const { api_calls, input: total_input_tokens, calls } = report.tokens;
  const peak_input_tokens = Math.max(0, ...calls.map(({ input }) => input));
  const briefs = fixture.briefs.filter(({ round }) => round === 1);
  const matched = briefs.find(({ question }) => question.step === 'route')?.matched ?? [];
  return {
    case_id: fixture.name,
    // The controller is code: there is no main conversation to spend tokens.
    main_session: { peak_input_tokens: 0, total_input_tokens: 0, api_calls: 0 },
    sub_session: { peak_input_tokens, total_input_tokens, api_calls },
    routing_result: {
      selected_skills: report.routing.skills,
      matched_rule_count: matched.length,
      missing_context_count: report.missing_context.length,
    },
    quality_checks: {
      matched_rule_entries_intact: areIntact(matched, briefs, played.answers.get(1)),
      routing_reason_references_distributed_context: citesContext(report.routing.reason, fixture.facts),
      missing_context_triggers_main_retry: retry.missing_context.length === 0,
    },
  };
}

/** The advisors were handed the library's own sections, for just the rules that were matched. */
function areIntact(
  matched: readonly RuleEntry[],
  briefs: readonly LoggedBrief[],
  answers: Answers = {},
): boolean {
  const library = briefs.flatMap(({ question }) =>
    question.step === 'matchRules' ? question.prefiltered : [],
  );
  const ids = answers.matchRules?.matched_rule_ids ?? matched.map(({ id }) => id);
  const expected = library.filter(({ id }) => ids.includes(id));
  return (
    expected.length === matched.length &&
    expected.every(({ id, text }) => matched.some((entry) => entry.id === id && entry.text === text))
  );
}
