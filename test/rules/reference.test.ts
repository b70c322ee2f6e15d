import { expect, it } from 'vitest';
import { renderLibrary } from '../../src/rules/library.js';

const INTRODUCTION = `# Rules

The built-in rewrites, in the form of a [rule library](rule-library.md). Each example is on the shop in \`fixtures/shop\`, and is a test.
This page is generated from the rules by \`npx vitest run test/rules/reference.test.ts --update\`.
`;

it('keeps docs/rules.md in step with the rules', async () => {
  await expect(`${INTRODUCTION}\n${renderLibrary()}`).toMatchFileSnapshot('../../docs/rules.md');
});
