import type { Language, Localized } from '../support/language.js';
import { type Artifact, CITED_SECTIONS, NOTE_SECTIONS } from './artifact.js';

const TITLES = {
  behavior: { en: 'Behaviour', zh: '行为' },
  call_chain: { en: 'Call chain', zh: '调用链' },
  settings: { en: 'Settings and thresholds', zh: '配置与阈值' },
  necessary_conditions: { en: 'Necessary conditions', zh: '必要条件' },
  confounders: { en: 'Confounders', zh: '干扰因素' },
  runtime_predictions: { en: 'Runtime predictions', zh: '运行时预测' },
  suggested_checks: { en: 'Suggested checks', zh: '建议的检查' },
  limits: { en: 'Limits', zh: '局限' },
  confidence: { en: 'Confidence', zh: '置信度' },
} satisfies Record<string, Localized>;

const CONFIDENCE: Record<Artifact['confidence'], Localized> = {
  high: { en: 'High', zh: '高' },
  medium: { en: 'Medium', zh: '中' },
  low: { en: 'Low', zh: '低' },
};

export interface Section {
  readonly title: string;
  readonly items: readonly { readonly statement: string; readonly evidence: readonly string[] }[];
}

/** The artifact in reading order, without its empty sections. Every host shows this. */
export function outlineOf(artifact: Artifact, language: Language): Section[] {
  const plain = (statement: string) => ({ statement, evidence: [] });
  const confidence = artifact.evidence_only ? [] : [plain(CONFIDENCE[artifact.confidence][language])];
  return [
    ...artifact.direct_answers.map(({ term, answer, evidence }) => ({
      title: term,
      items: [{ statement: answer, evidence }],
    })),
    ...CITED_SECTIONS.map((name) => ({ title: TITLES[name][language], items: artifact[name] })),
    ...NOTE_SECTIONS.map((name) => ({ title: TITLES[name][language], items: artifact[name].map(plain) })),
    { title: TITLES.confidence[language], items: confidence },
  ].filter(({ items }) => items.length > 0);
}
