import { diffArrays } from 'diff';
import colors from 'picocolors';
import { changesOf } from '../../optimizer/changes.js';
import type { Report } from '../../optimizer/report.js';

/** Past this many changed words, marking them helps nobody. */
const MOST_EDITS = 200;

/** A diff by lines. An ORM's statement is one long line, so the words that changed stand out too. */
export function diffText(report: Report): string {
  const changes = changesOf(report);
  return changes
    .map(({ added, removed, mark, value }, at) => {
      const counterpart = changes[added ? at - 1 : at + 1];
      const isEdit = added ? counterpart?.removed : removed && counterpart?.added;
      const text = isEdit ? withOwnWordsMarked(value, counterpart!.value) : value;
      return (added ? colors.green : removed ? colors.red : String)(text.replace(/^/gm, mark));
    })
    .join('\n');
}

function withOwnWordsMarked(text: string, other: string): string {
  const wordsOf = (each: string) => each.split(/(?<=\s)(?=\S)/);
  const parts = diffArrays(wordsOf(other), wordsOf(text), {
    maxEditLength: MOST_EDITS,
    comparator: (a, b) => a.trimEnd() === b.trimEnd(),
  });
  const marked = (words: string) => words.replace(/\S(.*\S)?/g, (run) => colors.underline(run));
  return (
    parts
      ?.filter(({ removed }) => !removed)
      .map(({ added, value }) => (added ? marked(value.join('')) : value.join('')))
      .join('') ?? text
  );
}
