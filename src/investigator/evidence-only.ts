import type { Language } from '../support/language.js';
import { explanation, type Explanation } from './artifact.js';
import { formatCitation } from './citation.js';
import type { Reading } from './prompt.js';

const ANSWER: Record<Language, (count: number, term: string) => string> = {
  en: (count, term) => `Evidence only: no model was used. Excerpts about ${term}, best first: ${count}.`,
  zh: (count, term) => `仅提供证据：未使用模型。与 ${term} 有关的代码片段共 ${count} 处，按相关程度排列。`,
};

/** The answer with no model: each term's excerpts, in their ranked order. */
export function evidenceOnly({ terms, excerpts, language }: Reading): Explanation {
  const direct_answers = terms.map((term) => {
    const evidence = excerpts.filter((excerpt) => excerpt.terms.includes(term)).map(formatCitation);
    return { term, answer: ANSWER[language](evidence.length, term), evidence };
  });
  return explanation.parse({ direct_answers, confidence: 'low' });
}
