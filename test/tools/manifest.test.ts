import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TOOLS } from '../../src/tools/all.js';
import { inputSchemaOf } from '../../src/tools/tool.js';

const MANIFEST = new URL('../../package.json', import.meta.url);

// VS Code reads its tools from package.json. After changing one, run this file with UPDATE=1.
test('package.json declares each tool as it is defined', () => {
  const declared = TOOLS.map((tool) => ({
    name: `shardwise_${tool.name}`,
    toolReferenceName: tool.name,
    displayName: tool.title,
    modelDescription: tool.description,
    canBeReferencedInPrompt: true,
    when: 'isWorkspaceTrusted',
    inputSchema: inputSchemaOf(tool),
  }));
  const manifest = JSON.parse(readFileSync(MANIFEST, 'utf8'));
  if (process.env.UPDATE) {
    manifest.contributes.languageModelTools = declared;
    writeFileSync(MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`);
  }
  expect(manifest.contributes.languageModelTools).toEqual(declared);
});
