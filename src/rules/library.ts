import { UserError, messageOf } from '../support/errors.js';
import type { Language } from '../support/language.js';
import type { Fingerprint } from './fingerprint.js';
import { RULES } from './list.js';
import type { Rule } from './rule.js';
import { parseTrigger, type Trigger } from './trigger.js';

export interface LibraryEntry {
  readonly id: string;
  readonly trigger: Trigger;
  /** The rule's section, verbatim, from its `##` heading. */
  readonly section: string;
}

const unquoted = (cell: string) => cell.trim().replace(/^([`*]+)(.*?)\1$/, '$2');

/** Reads an index table of `RULE_ID | expression`, then a `## RULE_ID` section for each row. */
export function parseLibrary(markdown: string): LibraryEntry[] {
  const sections = new Map<string, string[]>();
  const triggers = new Map<string, Trigger>();
  let section: string[] | undefined;
  let fenced = false;
  let inTable = false;
  for (const [index, line] of markdown.split(/\r\n?|\n/).entries()) {
    const fail = (message: string) => new UserError(`Rule library, line ${index + 1}: ${message}`);
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    const heading = fenced ? undefined : /^#{1,2}\s+(\S+)/.exec(line)?.[1];
    if (heading) {
      const id = unquoted(heading.replace(/[:：]$/, ''));
      if (sections.has(id)) throw fail(`there are two sections for ${id}.`);
      section = triggers.has(id) ? [] : undefined;
      if (section) sections.set(id, section);
    }
    section?.push(line);
    if (sections.size > 0 || fenced) continue;
    if (/^[\s|:-]*-[\s|:-]*$/.test(line) && line.includes('|')) inTable = true;
    else if (!line.includes('|')) inTable = false;
    else if (inTable) {
      // People write `||` in a cell with and without Markdown's backslashes.
      const cells = line
        .replaceAll('\\|', '|')
        .trim()
        .replace(/^\|/, '')
        .split(/(?<!\|)\|(?!\|)/);
      const [id = '', expression = ''] = cells.map(unquoted);
      if (triggers.has(id)) throw fail(`the index lists ${id} twice.`);
      try {
        triggers.set(id, parseTrigger(expression));
      } catch (error) {
        throw fail(messageOf(error));
      }
    }
  }
  if (triggers.size === 0) throw new UserError('The rule library has no index table of RULE_ID and trigger.');
  return [...triggers].map(([id, trigger]) => {
    const lines = sections.get(id);
    if (!lines) throw new UserError(`The rule library lists ${id} but has no "## ${id}" section.`);
    return { id, trigger, section: lines.join('\n').trimEnd() };
  });
}

const LABELS = {
  en: { trigger: 'Trigger', conditions: 'Conditions', before: 'Before', after: 'After', none: 'none' },
  zh: { trigger: '触发条件', conditions: '前提', before: '改写前', after: '改写后', none: '无' },
};

function sectionOf({ id, summary, trigger, guards, example }: Rule, language: Language): string {
  const label = LABELS[language];
  const conditions = guards.map((guard) => guard.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
  return [
    `## ${id}\n\n${summary[language]}${language === 'en' ? '.' : '。'}\n`,
    `- ${label.trigger}: \`${trigger}\``,
    `- ${label.conditions}: ${conditions.join('; ') || label.none}\n`,
    `\`\`\`sql\n-- ${label.before}\n${example.before};\n-- ${label.after}\n${example.after};\n\`\`\``,
  ].join('\n');
}

/** The built-in rules as library entries. */
export function builtInEntries(language: Language = 'en'): LibraryEntry[] {
  return RULES.map((rule) => ({
    id: rule.id,
    trigger: parseTrigger(rule.trigger),
    section: sectionOf(rule, language),
  }));
}

/** The built-in rules as a library file. */
export function renderLibrary(): string {
  const rows = RULES.map(({ id, trigger }) => `| ${id} | \`${trigger.replaceAll('|', '\\|')}\` |`);
  const sections = builtInEntries().map(({ section }) => section);
  return `| RULE_ID | Trigger |\n| --- | --- |\n${rows.join('\n')}\n\n${sections.join('\n\n')}\n`;
}

/** The entries whose trigger holds. A hit is not yet a match: its conditions are still to be checked. */
export function prefilter(entries: readonly LibraryEntry[], fingerprint: Fingerprint): LibraryEntry[] {
  return entries.filter(({ trigger }) => trigger(fingerprint));
}
