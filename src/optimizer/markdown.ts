import type { PlanStep } from '../engines/plan.js';
import { fenced } from '../support/fenced.js';
import type { Candidate } from './candidate.js';
import { advisedIndexes, migrationScript } from './migration.js';
import { changesOf } from './changes.js';
import type { Report } from './report.js';
import {
  evidenceOf,
  formatSpeedup,
  headlineOf,
  isRewritten,
  placeholderChangeOf,
  risksOf,
  SECTION_WORDS,
  spreadOf,
  STATUS_WORDS,
  VERDICT_WORDS,
  witnessScript,
} from './wording.js';

const WORDS = {
  ...SECTION_WORDS,
  plans: { en: 'Plans', zh: '执行计划' },
  before: { en: 'Before', zh: '优化前' },
  after: { en: 'After', zh: '优化后' },
  examined: { en: 'Rows examined', zh: '扫描行数' },
  missing: { en: 'Missing shard evidence', zh: '缺少分片信息' },
};

type Part = string | false | undefined;

/** One case as a section of a pull request. It names no host or account. */
export function reportMarkdown(report: Report): string {
  const { language, timing, before, after } = report;
  const say = (word: keyof typeof WORDS) => WORDS[word][language];
  const section = (word: keyof typeof WORDS, body: Part) => body && `### ${say(word)}\n\n${body}`;
  const folded = (word: keyof typeof WORDS, body: Part) =>
    body && `<details><summary>${say(word)}</summary>\n\n${body}\n\n</details>`;
  const indexes = advisedIndexes([report]);
  const examined = [before, after].flatMap(({ rows_examined }) => rows_examined?.toLocaleString('en') ?? []);
  const plans = (['before', 'after'] as const).map((side) => {
    const { plan } = report[side];
    return plan && `${say(side)}\n\n${code('text', outline(plan.root))}`;
  });
  const other = ({ status, speedup, strategy, reason, sql, create_index_ddl, counterexample }: Candidate) =>
    paragraphs([
      `**${STATUS_WORDS[status][language]}**${speedup === null ? '' : ` (${formatSpeedup(speedup)})`}: ${plain(`${strategy} ${reason ?? ''}`)}`,
      code('sql', [...create_index_ddl, sql].join(';\n')),
      counterexample && code('sql', witnessScript(counterexample)),
    ]);

  return `${paragraphs([
    `## ${headlineOf(report, language)}`,
    plain(report.reason ?? report.summary),
    list([
      `${VERDICT_WORDS[report.verdict][language]} · ${evidenceOf(report, language)}`,
      timing && spreadOf(timing, language),
      examined.length === 2 && `${say('examined')}: ${examined.join(' → ')}`,
      report.certainty?.text,
      report.evidence.method_reason,
      placeholderChangeOf(report, language),
      report.missing_context.length > 0 && `${say('missing')}: ${report.missing_context.join(', ')}`,
      ...report.warnings,
    ]),
    isRewritten(report) ? code('diff', diffOf(report)) : code('sql', report.original_sql),
    section('indexes', indexes.length > 0 && code('sql', migrationScript(indexes, language))),
    section('risks', list(risksOf(report, language))),
    section(
      'advice',
      paragraphs(report.advice.flatMap(({ text, sql }) => [plain(text), sql && code('sql', sql)])),
    ),
    folded('plans', paragraphs(plans)),
    folded('others', paragraphs(report.candidates.filter(({ id }) => id !== report.chosen).map(other))),
  ])}\n`;
}

const present = (parts: readonly Part[]) => parts.filter((part): part is string => Boolean(part));
const paragraphs = (parts: readonly Part[]) => present(parts).join('\n\n');
const list = (items: readonly Part[]) =>
  present(items)
    .map((item) => `- ${plain(item)}`)
    .join('\n');

/** Names and model text stay text: no markup, link or line break of theirs takes effect. */
function plain(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*[\]<>&|~$]|\b_|_\b|^[#+-]/g, '\\$&');
}

const code = (language: string, text: string) => fenced(text.trimEnd(), language);

function diffOf(report: Report): string {
  return changesOf(report)
    .map(({ mark, value }) => value.replace(/^/gm, mark))
    .join('\n');
}

function outline({ operator, table, index, estimated_rows: rows, flags, children }: PlanStep): string {
  const line = present([
    operator,
    table,
    index && `(${index})`,
    ...flags,
    rows !== undefined && `rows=${Math.round(rows)}`,
  ]);
  return [line.join(' '), ...children.map((child) => outline(child).replace(/^/gm, '  '))].join('\n');
}
