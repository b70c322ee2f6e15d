import { analyse, type Context } from '../facts/facts.js';
import { evidenceFromFiles } from '../optimizer/evidence/from-files.js';
import { connect, evidenceFromServer } from '../optimizer/evidence/from-server.js';
import type { OptimizeRequest, StatementInput } from '../optimizer/request.js';
import { readLibrary } from '../optimizer/rule-match.js';
import { fingerprintOf } from '../rules/fingerprint.js';
import { prefilter } from '../rules/library.js';
import { searchRewrites } from '../rules/search.js';
import { sqlModeOf } from '../sql/mode.js';
import { UserError } from '../support/errors.js';
import { firstOf, lines, saveAnswer } from './answers.js';
import { requestFor, sqlInput } from './sql-input.js';
import { defineTool } from './tool.js';

const SHOWN_RULES = 6;

export const matchRules = defineTool({
  name: 'match_rules',
  title: 'Match rewrite rules',
  description:
    'List the rewrite rules whose conditions hold for one statement, each with an example. Reads DDL, but does not run the statement.',
  local: false,
  input: sqlInput,
  async run(input, context) {
    const request = await requestFor(input, context);
    const [statement, another] = request.statements;
    if (another) throw new UserError(`Give one statement. A second starts on line ${another.line}.`);
    const facts = analyse(statement!.text, await contextOf(statement!, request, context.signal));
    const { builtIn, own } = readLibrary(request.libraries ?? [], context.language);
    const { matched } = searchRewrites(facts);
    const fingerprint = fingerprintOf(facts);
    const entries = builtIn.filter(({ id }) => matched.includes(id));
    const unchecked = prefilter(own, fingerprint);

    const answer = {
      fingerprint,
      matched_rule_ids: entries.map(({ id }) => id),
      matched_rule_entries: entries.map(({ section }) => section),
      unchecked_rule_entries: unchecked.map(({ section }) => section),
      problems: facts.problems.map(({ message }) => message),
    };
    return {
      text: lines(
        `Rules whose conditions hold: ${answer.matched_rule_ids.join(', ') || 'none'}.`,
        ...firstOf(answer.problems, 3),
        ...firstOf(answer.matched_rule_entries, SHOWN_RULES),
        unchecked.length > 0 &&
          "The user's rules below passed the prefilter only. Check their conditions yourself.",
        ...firstOf(answer.unchecked_rule_entries, SHOWN_RULES),
      ),
      artifact: await saveAnswer('rule-match', answer),
      data: { matched_rule_ids: answer.matched_rule_ids },
    };
  },
});

async function contextOf(
  statement: StatementInput,
  request: OptimizeRequest,
  signal: AbortSignal,
): Promise<Context> {
  const { database, sqlMode, timeZone, text } = statement;
  if (!request.connection) {
    const { catalog, target } = evidenceFromFiles(request).context;
    const mode = sqlMode === undefined ? undefined : sqlModeOf(sqlMode);
    return { catalog: catalog.using(database), target, mode, timeZone };
  }
  const session = await connect(request.connection, request, statement, signal);
  const withoutStatistics = { ...request, tableContext: { tables: [], warnings: [] } };
  try {
    return (await evidenceFromServer(session, text, withoutStatistics, 0)).context;
  } finally {
    session.close();
  }
}
