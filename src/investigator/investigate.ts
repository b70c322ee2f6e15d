import { join } from 'node:path';
import { logCalls } from '../models/call-log.js';
import type { Model } from '../models/model.js';
import { UserError } from '../support/errors.js';
import type { Language, Localized } from '../support/language.js';
import { writeStored } from '../support/stored-json.js';
import type { Artifact, Stage } from './artifact.js';
import { formatCitation } from './citation.js';
import { evidenceOnly } from './evidence-only.js';
import { explain, packThatFits } from './explain.js';
import { inspect, type Pack, PACK_CHARACTERS } from './inspect.js';
import { prepare, type Prepared } from './prepare.js';
import { AGENT, type Reading } from './prompt.js';
import { artifactPath, investigationFolder, newInvestigationId } from './store.js';
import { focusTermsOf, type Query } from './terms.js';
import { Topic } from './topic.js';

export interface Question extends Query {
  /** A local clone. */
  readonly repo: string;
  readonly sha: string;
}

interface InvestigateOptions {
  readonly model?: Model;
  /** A question in Chinese is answered in Chinese whatever this says. */
  readonly language?: Language;
  readonly signal?: AbortSignal;
  readonly progress?: (message: string) => void;
}

export interface Investigation {
  readonly id: string;
  readonly artifact: Artifact;
  readonly path: string;
}

const DOING: Record<Stage['name'], Localized> = {
  prepare: { en: 'Reading the commit', zh: '正在读取提交' },
  inspect: { en: 'Ranking the evidence', zh: '正在排列证据' },
  'inspect-refine': { en: 'Looking up more names', zh: '正在查找更多名称' },
  explain: { en: 'Asking the model', zh: '正在询问模型' },
};

/** Answers one question about one commit, and stores the artifact. */
export async function investigate(asked: Question, options: InvestigateOptions = {}): Promise<Investigation> {
  const { model, signal, progress } = options;
  const { question } = asked;
  const language = /\p{Script=Han}/u.test(question) ? 'zh' : (options.language ?? 'en');
  const blank: Reading = { question, terms: focusTermsOf(asked), excerpts: [], language };
  const id = newInvestigationId();
  const calls = join(investigationFolder(id), 'calls');

  const stages: Stage[] = [];
  let accounted = 0;
  async function stage<T>(name: Stage['name'], work: () => T | Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    progress?.(DOING[name][language]);
    const start = performance.now() - accounted;
    const result = await work();
    // A stage inside another is counted once.
    const ms = performance.now() - accounted - start;
    accounted += ms;
    stages.push({ name, ms: Math.round(ms) });
    return result;
  }

  const prepared = await stage('prepare', () => prepare(asked.repo, asked.sha, signal));
  const { commit, source } = prepared;
  const pack = await stage('inspect', () =>
    model
      ? packThatFits(model, blank, (characters) => inspect(source, asked, { characters }))
      : inspect(source, asked),
  );
  if (!pack) throw new UserError(`The context of ${model?.name} is too small to hold any evidence.`);
  if (pack.termsWithoutHits.length > 0 && (asked.focus?.length || pack.terms.length === 0)) {
    throw noHits(pack.termsWithoutHits, prepared);
  }

  const reading = { ...blank, terms: pack.terms, excerpts: pack.excerpts };
  const refinementAvailable = model !== undefined && pack.truncated;
  const refineFor = (reader: Model) => (focus: string[]) =>
    stage('inspect-refine', () => {
      const more = (characters: number) =>
        inspect(source, { question, focus }, { characters, shown: pack.excerpts });
      return packThatFits(reader, reading, more, PACK_CHARACTERS / 2)?.excerpts ?? [];
    });
  const { explanation, excerpts, callIds } = model
    ? await stage('explain', () =>
        explain(logCalls(model, { folder: calls, agent: AGENT, title: question }), reading, {
          refine: refinementAvailable ? refineFor(model) : undefined,
          signal,
        }),
      )
    : { explanation: evidenceOnly(reading), excerpts: pack.excerpts, callIds: [] };

  const artifact: Artifact = {
    question,
    commit_sha: commit.sha,
    code_context: {
      context_id: `${commit.name}:${commit.sha}:no-tests`,
      repository: commit.repo,
      lines_searched: source.lineCount,
    },
    evidence_only: !model,
    focus_terms: [...pack.terms],
    terms_without_hits: [...pack.termsWithoutHits],
    ...explanation,
    limits: [...explanation.limits, ...limitsOf(pack, prepared).map((limit) => limit[language])],
    truncated: pack.truncated,
    refinement_available: refinementAvailable,
    excerpts: excerpts.map((excerpt) => ({
      citation: formatCitation(excerpt),
      role: excerpt.role,
      within: excerpt.within,
      code: excerpt.lines.join('\n'),
    })),
    stages,
    call_ids: callIds,
  };
  const path = artifactPath(id);
  await writeStored(path, artifact);
  return { id, artifact, path };
}

function noHits(terms: readonly string[], { commit, source, skipped }: Prepared): UserError {
  const similar = new Topic(source, terms.join(' ')).bestNames(5).map(({ name }) => name.text);
  const sentences = [
    `No hits for ${quoted(terms)} in ${commit.name} at ${commit.sha}, outside tests.`,
    ...(skipped.length > 0 ? [notSearched(skipped).en] : []),
    ...(similar.length > 0 ? [`Similar names: ${similar.join(', ')}.`] : []),
  ];
  return new UserError(sentences.join(' '));
}

const quoted = (terms: readonly string[]) => terms.map((term) => JSON.stringify(term)).join(', ');

function notSearched(paths: readonly string[]): Localized {
  const some = paths.slice(0, 5).join(', ') + (paths.length > 5 ? `, … (${paths.length})` : '');
  return {
    en: `Not searched, being too large or absent from the clone: ${some}.`,
    zh: `以下文件过大或不在本地克隆中，未搜索：${some}。`,
  };
}

function limitsOf({ termsWithoutHits, truncated }: Pack, { skipped }: Prepared): Localized[] {
  const missing = quoted(termsWithoutHits);
  return [
    missing !== '' && {
      en: `No hits for ${missing} outside tests.`,
      zh: `测试代码之外没有找到 ${missing}。`,
    },
    truncated && {
      en: 'Lower-ranked mentions were left out. A narrower question reaches them.',
      zh: '排名靠后的引用未收录；缩小问题范围可以看到它们。',
    },
    skipped.length > 0 && notSearched(skipped),
    {
      en: 'The source shows a mechanism at this commit. It does not show what caused any incident.',
      zh: '源码只说明此提交中的机制，不能说明任何故障的原因。',
    },
  ].filter((limit) => limit !== false);
}
