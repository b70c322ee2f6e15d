import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { capitalize } from 'es-toolkit';
import { RULES } from '../rules/list.js';
import type { CheckFinding } from './check.js';

/** SARIF 2.1.0, which code-scanning services read. Paths are relative to the working folder where they can be. */
export function sarifOf(findings: readonly CheckFinding[], version: string) {
  const rules = [...new Set(findings.map(({ rule }) => rule))];
  const results = findings.map(({ rule, level, message, file, line, column, end_line, end_column }) => ({
    ruleId: rule,
    ruleIndex: rules.indexOf(rule),
    level,
    // Braces mark a message's arguments.
    message: { text: message.replace(/[{}]/g, '$&$&') },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(file) },
          region: { startLine: line, startColumn: column, endLine: end_line, endColumn: end_column },
        },
      },
    ],
  }));
  const driver = {
    name: 'Shardwise',
    version,
    rules: rules.map((id) => ({ id, shortDescription: { text: titleOf(id) } })),
  };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  };
}

/** What a code-scanning service shows as the alert's title. */
function titleOf(id: string): string {
  return RULES.find((rule) => rule.id === id)?.summary.en ?? capitalize(id.replaceAll('-', ' '));
}

function uriOf(file: string): string {
  const path = relative('.', file);
  return path.startsWith('..') || isAbsolute(path)
    ? pathToFileURL(file).href
    : path.split(sep).map(encodeURIComponent).join('/');
}
