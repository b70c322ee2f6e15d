import type { Review } from '../agents/contracts.js';
import { settle } from './board.js';
import { attemptOf, briefOf } from './brief.js';
import type { Case } from './case.js';
import type { Proposal } from './entry.js';
import { answerOf, pairOf } from './merge.js';
import { summaryOf } from './reporting/summary.js';

/** The measured verdict, or a lower one from the model. A candidate that it turns down gives way to the next best. */
export async function review(work: Case, input: Proposal): Promise<Review> {
  const { advisors, board } = work;
  const answer = answerOf(work);
  const entry = answer.entry ?? pairOf(work, answer);
  const { verdict, statement } = answer;
  const measured = { verdict, reasons: [summaryOf(work, answer)] };
  if (entry && entry.round < board.round) return measured;

  const attempt = entry ? attemptOf(work, entry) : { sql: statement.sql, create_index_ddl: [] };
  const underReview = {
    ...attempt,
    original: board.original.sql,
    verdict,
    byRule: statement.byRule ?? false,
  };
  const reviewed = await advisors?.review(briefOf(work, input), underReview);
  if (!reviewed || !entry || reviewed.verdict === verdict) return reviewed ?? measured;

  entry.reviewed = reviewed.verdict;
  const reasons = reviewed.reasons.join(' ');
  const reason = { en: `The review lowered its verdict. ${reasons}`, zh: `评审降低了其结论。${reasons}` };
  settle(entry, reviewed.verdict === 'below_threshold' ? entry.status : 'rejected', reason);
  return reviewed;
}
