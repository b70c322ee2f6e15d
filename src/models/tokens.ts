import type { ModelRequest } from './model.js';

/** What a chat template adds around the system and user messages. */
const FRAMING_TOKENS = 12;

// Splits roughly where byte-pair tokenizers do. A single space rides with the word or sign after it.
const PIECE =
  /( ?[A-Z]?[a-z]+)|( ?[A-Z]+)|(\d+)|( ?[!-/:-@[-`{-~]+)|(\s+)|([\u3000-\u9fff\uff00-\uffef]+)|./gsu;

/**
 * A token count with no vocabulary. It errs on the high side for English, SQL, source code and
 * Chinese; test/models/tokens.test.ts holds it to that against real tokenizers.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece, word, capitals, digits, signs, space, han] of text.matchAll(PIECE)) {
    const length = piece.startsWith(' ') && !space ? piece.length - 1 : piece.length;
    if (word) tokens += wordTokens(word, length);
    else if (capitals) tokens += Math.max(1, length / 3);
    else if (digits) tokens += Math.ceil(length / 3) + 0.25;
    else if (signs) tokens += Math.max(1, length * 0.6);
    else if (space) tokens += Math.ceil(length / 8);
    else if (han) tokens += length * 1.25;
    else tokens += Buffer.byteLength(piece) * 0.7;
  }
  return Math.ceil(tokens);
}

/** Real words are about one token; runs of letters that no language has split every two or so. */
function wordTokens(word: string, length: number): number {
  if (length > 20 || /[^aeiouy ]{5}|^ ?[^aeiouys ]{2}[^aeiouyr]/i.test(word))
    return Math.max(1, length * 0.7);
  return 1 + Math.max(0, length - 5) / 5;
}

export function estimatePromptTokens({ system, prompt }: Pick<ModelRequest, 'system' | 'prompt'>): number {
  return estimateTokens(system) + estimateTokens(prompt) + FRAMING_TOKENS;
}
