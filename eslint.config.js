import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// A folder may import only the folders listed before it. The hosts come last.
const LAYERS = [
  'support',
  'sql',
  'engines',
  'catalog',
  'facts',
  'rules',
  'indexes',
  'database',
  'gate',
  'models',
  'agents',
  'optimizer',
  'workload',
  'sessions',
  'investigator',
  'analysis',
  'tools',
  'mcp',
  'cli',
  'extension',
];
const WITHOUT_IO = ['sql', 'engines', 'catalog', 'facts', 'rules', 'indexes'];
const ONLY_IMPORTER = { vscode: 'extension', 'node-sql-parser': 'sql', mysql2: 'database' };

function importRules(layer, position) {
  const later = LAYERS.slice(position + 1);
  const patterns = Object.entries(ONLY_IMPORTER)
    .filter(([, owner]) => owner !== layer)
    .map(([name, owner]) => ({ regex: `^${name}(/|$)`, message: `Only src/${owner} imports ${name}.` }));
  if (later.length > 0) {
    patterns.push({ regex: `^(\\.\\./)+(${later.join('|')})/`, message: 'Imports point up the layer list.' });
  }
  if (WITHOUT_IO.includes(layer)) {
    patterns.push({ regex: '^node:(fs|net|https?|child_process)', message: `src/${layer} does no I/O.` });
  }
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['src/**/*.ts', 'webview/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { rules: { 'no-eval': 'error', 'no-new-func': 'error', eqeqeq: 'error' } },
  LAYERS.map(importRules),
);
