import type { Report } from '../../optimizer/report.js';
import type { Localized } from '../../support/language.js';

/** The flag that would turn what is advised into something measured. */
export function nextStepOf({
  evidence,
  before,
  need_optimization,
  placeholders,
  indexes,
}: Report): Localized | undefined {
  const [placeholder] = placeholders?.original ?? [];
  if (evidence.kind === 'none') {
    return {
      en: 'Give the tables with --schema FILE, or connect with --db URL.',
      zh: '用 --schema FILE 提供表定义，或用 --db URL 连接数据库。',
    };
  }
  if (!need_optimization) return undefined;
  if (evidence.kind === 'ddl') {
    return {
      en: 'Measure it on your data with --db URL, which only reads, or on synthetic rows with --twin.',
      zh: '用 --db URL 在真实数据上测量（只读），或用 --twin 在合成数据上测量。',
    };
  }
  if (placeholder !== undefined && !before.plan) {
    return {
      en: `It is measured once each placeholder has a value, as in --param ${placeholder}=VALUE.`,
      zh: `为每个占位符赋值后即可测量，例如 --param ${placeholder}=VALUE。`,
    };
  }
  return evidence.kind === 'connection' && indexes.some(({ status }) => status === 'chosen')
    ? {
        en: 'Measure the indexes with --twin, or with --sandbox on a copy of the database.',
        zh: '用 --twin 测量索引，或在数据库副本上使用 --sandbox。',
      }
    : undefined;
}
