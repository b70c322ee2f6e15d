import { uniq } from 'es-toolkit';
import colors from 'picocolors';
import type { Report } from '../../optimizer/report.js';
import { headlineOf } from '../../optimizer/wording.js';
import type { Language } from '../../support/language.js';
import { inColumns } from '../columns.js';
import { nextStepOf } from './next-step.js';

/** `file` is there unless the user named just that one. */
export type FileReport = Report & { readonly file?: string | undefined };

const WORDS = {
  summary: { en: 'Summary', zh: '汇总' },
  next: { en: 'Next', zh: '下一步' },
};
const LONGEST_GLIMPSE = 60;

/** What follows the reports: a line for each when there are several, and each next step once. */
export function closingText(reports: readonly FileReport[], language: Language): string {
  const section = (word: keyof typeof WORDS, lines: readonly string[]) =>
    lines.length > 0 ? ['', colors.bold(WORDS[word][language]), ...lines.map((line) => `  ${line}`)] : [];
  const rows = inColumns(
    reports.map((report) => [
      placeOf(report).trim(),
      tinted(report),
      colors.dim(glimpseOf(report.original_sql, LONGEST_GLIMPSE)),
    ]),
  );
  return [
    ...section('summary', reports.length > 1 ? rows : []),
    ...section('next', uniq(reports.flatMap((report) => nextStepOf(report)?.[language] ?? []))),
  ].join('\n');
}

export const titleOf = (report: FileReport): string => `${placeOf(report)}${tinted(report)}`;

const placeOf = (report: FileReport) =>
  report.file === undefined ? linePrefix(report) : `${report.file}:${report.line}: `;

function tinted(report: Report): string {
  const tint =
    report.verdict === 'unsupported' ? colors.red : report.need_optimization ? colors.green : String;
  return tint(headlineOf(report, report.language));
}

export const linePrefix = ({ line, language }: Report): string =>
  ({ en: `Line ${line}: `, zh: `第 ${line} 行：` })[language];

/** Enough of a statement to know it by. A long select list, as an ORM writes, would fill the room. */
export function glimpseOf(sql: string, most: number): string {
  const text = sql.replace(/\s+/g, ' ');
  if (text.length <= most) return text;
  const characters = [...text.replace(/^(select) (?:(?! from ).){20,}? (from) /i, '$1 … $2 ')];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('');
}
