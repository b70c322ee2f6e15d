import colors from 'picocolors';
import type { Assumption, Candidate, IndexReport } from '../../optimizer/candidate.js';
import type { Report } from '../../optimizer/report.js';
import {
  evidenceOf,
  formatSpeedup,
  isRewritten,
  placeholderChangeOf,
  risksOf,
  SECTION_WORDS,
  spreadOf,
  STATUS_WORDS,
  VERDICT_WORDS,
} from '../../optimizer/wording.js';
import { backquote } from '../../sql/quote.js';
import type { Language } from '../../support/language.js';
import { glimpseOf, linePrefix, titleOf, type FileReport } from './closing-text.js';
import { diffText } from './diff-text.js';
import { shardLines } from './shards-text.js';

const WORDS = {
  ...SECTION_WORDS,
  bottleneck: { en: 'Bottleneck', zh: '瓶颈' },
  shards: { en: 'Shards', zh: '分片' },
  whole: { en: 'The new statement', zh: '改写后的语句' },
  withoutIndexes: { en: 'The best without new indexes', zh: '不加索引时的最佳方案' },
  conditional: { en: 'Faster if the data keeps an assumption', zh: '若数据满足假设，还可更快' },
  more: { en: 'more; --verbose lists them', zh: '个未列出；使用 --verbose 查看' },
  warnings: { en: 'Warnings', zh: '警告' },
  redundant: { en: 'It can replace the existing index', zh: '可取代现有索引' },
  check: { en: 'It holds while this returns no row', zh: '以下查询无结果时假设成立' },
  holdsToday: { en: 'today it returns none', zh: '目前无结果' },
  accept: { en: 'To accept it:', zh: '接受该假设：' },
  witness: { en: 'It differs on:', zh: '在以下数据上结果不同：' },
  case: { en: 'Case', zh: '案例' },
};
/** Without --verbose. */
const MOST_SHOWN = 3;
const LONGEST_GLIMPSE = 300;

type Part = string | false | undefined;
const lines = (parts: readonly Part[]) => parts.filter(Boolean).join('\n');
const indented = (text: string) => text.replace(/^(?=.)/gm, '  ');
const bullets = (items: readonly Part[]) => lines(items.map((item) => item && `- ${item}`));

export function reportText(report: FileReport, verbose = false): string {
  const { language, timing, candidates } = report;
  const say = (word: keyof typeof WORDS) => WORDS[word][language];
  const section = (word: keyof typeof WORDS, body: Part) =>
    body && `${colors.bold(say(word))}\n${indented(body)}`;
  const title = colors.bold(titleOf(report));
  if (report.reason !== undefined)
    return `${title}\n${indented(report.reason.replace(linePrefix(report), ''))}`;

  const describe = (candidate: Candidate) => candidateText(candidate, report);
  const plain = candidates.find(({ id }) => id === report.best_rewrite && id !== report.chosen && timing);
  const [conditional] = candidates
    .filter(
      ({ status, speedup }) => status === 'conditional' && (speedup ?? Infinity) > (report.speedup ?? 1),
    )
    .filter(({ ms }) => ms !== null || report.baseline?.ms === undefined || report.baseline.ms === null)
    .sort((a, b) => (b.speedup ?? 0) - (a.speedup ?? 0));
  const others = candidates.filter(
    (each) => each.status !== 'chosen' && each !== plain && each !== conditional,
  );
  const isNotable = ({ origin, status, sql }: Candidate) =>
    origin === 'model' ||
    origin === 'user' ||
    (status === 'unmeasured' && sql !== report.optimized_sql && sql !== report.original_sql);
  const shown = verbose ? others : others.filter(isNotable).slice(0, MOST_SHOWN);
  const withdrawn = report.indexes.filter(({ status }) => status === 'withdrawn');
  // An index that the reader was never shown is no risk to them.
  const matters = (risk: string) =>
    verbose || !withdrawn.some(({ name, reason = '' }) => risk.includes(name) && risk.endsWith(reason));
  const indexes = report.indexes.filter(({ status }) => status !== 'withdrawn');
  const unlisted = others.length - shown.length;

  return [
    lines([
      title,
      colors.dim(
        [
          VERDICT_WORDS[report.verdict][language],
          evidenceOf(report, language),
          timing && spreadOf(timing, language),
        ]
          .filter(Boolean)
          .join(' · '),
      ),
    ]),
    lines([
      report.summary,
      report.certainty?.text,
      report.evidence.method_reason,
      placeholderChangeOf(report, language),
    ]),
    isRewritten(report) ? diffText(report) : indented(glimpseOf(report.original_sql, LONGEST_GLIMPSE)),
    // A diff of several lines cannot be copied out.
    section(
      'whole',
      isRewritten(report) && report.optimized_sql.includes('\n') && colors.cyan(report.optimized_sql),
    ),
    section('indexes', lines(indexes.map((index) => indexText(index, language)))),
    section('bottleneck', report.before.plan && report.performance_bottleneck),
    section('shards', lines(shardLines(report))),
    section('withoutIndexes', plain && describe(plain)),
    section('conditional', conditional && describe(conditional)),
    section(
      'advice',
      bullets(report.advice.map(({ text, sql }) => lines([text, sql && indented(colors.cyan(sql))]))),
    ),
    section('risks', bullets(risksOf(report, language).filter(matters))),
    section(
      'others',
      shown.length > 0 &&
        lines([...shown.map(describe), unlisted > 0 && colors.dim(`${unlisted} ${say('more')}`)]),
    ),
    section('warnings', bullets(report.warnings.map((warning) => colors.yellow(warning)))),
    colors.dim(`${say('case')} ${report.case_id}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function indexText(index: IndexReport, language: Language): string {
  const { ddl, status, reason, hit_path, size_bytes, makes_redundant } = index;
  const notes = [
    status === 'advice' && `${STATUS_WORDS.advice[language]}: ${reason}`,
    hit_path,
    size_bytes !== undefined &&
      `${index.measured ? '' : '≈'}${Number((size_bytes / 1e6).toPrecision(2))} MB.`,
    makes_redundant.length > 0 &&
      `${WORDS.redundant[language]} ${makes_redundant.map(backquote).join(', ')}${{ en: '.', zh: '。' }[language]}`,
  ];
  return lines([
    colors.cyan(`${status === 'advice' ? '-- ' : ''}${ddl};`),
    indented(notes.filter(Boolean).join(' ')),
  ]);
}

function candidateText(candidate: Candidate, { language, original_sql, best_rewrite }: Report): string {
  const { id, status, speedup, strategy, reason, sql, create_index_ddl, assumptions, counterexample } =
    candidate;
  const isBestRewrite = id === best_rewrite;
  const label = [
    id,
    !isBestRewrite && STATUS_WORDS[status][language],
    speedup !== null && formatSpeedup(speedup),
  ];
  const statements = [...create_index_ddl, ...(sql === original_sql ? [] : [sql])];
  return lines([
    [`${colors.bold(label.filter(Boolean).join(' · '))}:`, strategy, !isBestRewrite && reason]
      .filter(Boolean)
      .join(' '),
    indented(
      lines([
        ...statements.map((statement) => colors.cyan(`${statement};`)),
        ...assumptions.map((assumption) => assumptionText(assumption, language)),
        counterexample &&
          lines([WORDS.witness[language], ...counterexample.witness.map((insert) => `${insert};`)]),
      ]),
    ),
  ]);
}

function assumptionText({ rule, text, check_sql, holds }: Assumption, language: Language): string {
  const check = `${WORDS.check[language]}${holds ? ` (${WORDS.holdsToday[language]})` : ''}:`;
  return lines([
    text,
    check_sql && `${check}\n${indented(`${check_sql};`)}`,
    `${WORDS.accept[language]} --accept ${rule}`,
  ]);
}
