import { sumBy } from 'es-toolkit';
import { estimateTokens } from '../models/tokens.js';
import { fenced } from '../support/fenced.js';
import { ruleMatchSchema, type Brief, type RuleEntry, type RuleMatch } from './contracts.js';
import { titled } from './prompt/compose.js';
import { serverSection, shardsSection } from './prompt/server.js';
import { tablesSection } from './prompt/tables.js';
import { statementSection, type SubAgent, type Task } from './sub-agent.js';

const RULE_TOKENS = 1400;
const MOST_RULES = 12;

export const RULE_MATCH: SubAgent = {
  name: 'sql-dis-rule-match',
  description: 'Checks which rewrite rules really apply to a SQL statement.',
  instructions: `The rules below passed only a coarse prefilter, so expect most not to apply. A rule matches when its trigger is in the statement and the tables show that every one of its conditions holds. A condition that the evidence does not settle fails. Do not rewrite the statement.`,
  reply: `{"checks": ["<RULE_ID>: the deciding fact, in under 12 words"], "matched_rule_ids": ["only ids from the message; may be empty"]}`,
  budget: 3200,
};

/** The entries that fit one call. Those that share the rarest words with the statement go first. */
export function rulesThatFit<Entry extends RuleEntry>(sql: string, entries: readonly Entry[]): Entry[] {
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}_][\p{L}\d_]+/gu));
  const statement = wordsOf(sql);
  const shared = entries.map(({ text }) => [...wordsOf(text)].filter((word) => statement.has(word)));
  const uses = new Map<string, number>();
  for (const word of shared.flat()) uses.set(word, (uses.get(word) ?? 0) + 1);
  const ranked = entries
    .map((entry, at) => ({ entry, score: sumBy(shared[at]!, (word) => 1 / uses.get(word)!) }))
    .sort((a, b) => b.score - a.score);

  const chosen: Entry[] = [];
  let spare = RULE_TOKENS;
  for (const { entry } of ranked) {
    const tokens = estimateTokens(entry.text);
    if (tokens > spare) continue;
    spare -= tokens;
    if (chosen.push(entry) === MOST_RULES) break;
  }
  return chosen;
}

export function rulesText(title: string, entries: readonly RuleEntry[]): string {
  const text = entries.map((entry) => entry.text.trim()).join('\n\n');
  return titled(title, text ? [fenced(text, 'markdown')] : []);
}

export function ruleMatchTask(brief: Brief, entries: readonly RuleEntry[]): Task<RuleMatch> {
  return {
    agent: RULE_MATCH,
    sections: [
      serverSection(brief),
      statementSection(brief.sql),
      tablesSection(brief, { statistics: false }),
      shardsSection(brief),
      [rulesText('Rules', entries)],
    ],
    replyTokens: 200 + 25 * entries.length,
    schema: ruleMatchSchema,
    problems: ({ matched_rule_ids }) =>
      matched_rule_ids
        .filter((id) => !entries.some((entry) => entry.id === id))
        .map((id) => `${id} is not a RULE_ID that was offered.`),
  };
}
