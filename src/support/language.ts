export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Text for people, in each language that Shardwise speaks. */
export type Localized = Readonly<Record<Language, string>>;

/** The language for a locale such as `zh-cn` or `en_US.UTF-8`. */
export function languageOf(locale: string | undefined): Language {
  return locale?.toLowerCase().startsWith('zh') ? 'zh' : 'en';
}
