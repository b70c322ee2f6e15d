import { describe, expect, it } from 'vitest';
import { inspect } from '../../src/investigator/inspect.js';
import { prepare } from '../../src/investigator/prepare.js';
import { holds, parseCitation } from '../../src/investigator/citation.js';
import { repository } from './repository.js';

/** Far more lines than a pack holds, each with one of the questions' words. */
const noise = ['transaction', 'request', 'lease', 'segment', 'disk']
  .flatMap((word) =>
    Array.from({ length: 150 }, (_, n) => `func f${n}() {\n\tshow(${word})\n${'\tstep()\n'.repeat(12)}}\n`),
  )
  .join('\n');
const gap = '\tstep()\n'.repeat(60);

const { repo, sha } = repository({
  'a/noise.go': noise,
  'api/check.go': 'func check() {\n\tif n > cfg.MaxTxnOps {\n\t\tfail()\n\t}\n}\n',
  'embed/start.go': 'func start() {\n\tcfg.MaxTxnOps = DefaultCeiling\n}\n',
  'embed/values.go': 'const DefaultCeiling = 128\n',
  'log/names.go':
    '// A disk that takes this long is slow,\n// and gets a warning.\nconst worryAfter = 1000\n',
  'log/flush.go': 'func flush() {\n\tif took > worryAfter {\n\t\treport()\n\t}\n}\n',
  'lease/keeper.go': `func revoke() {\n${gap}\tif expired > 3 {\n\t\tstop()\n\t}\n${gap}}\n`,
  'config.c': 'void load() {\n  createInt("rounds", 1, server.eviction_samples, 5, NULL);\n}\n',
});
const { source } = await prepare(repo, sha);

describe('a question in plain words', () => {
  it.each([
    [
      'abbreviations, and the default that they lead to',
      'How many operations can one transaction contain?',
      ['api/check.go:2', 'embed/values.go:1'],
    ],
    [
      'a comment, and the uses of the name below it',
      'When is there a warning about a slow disk?',
      ['log/names.go:3', 'log/flush.go:2'],
    ],
    [
      'words that are split between the path, the function and the line',
      'When is an expired lease revoked?',
      ['lease/keeper.go:62'],
    ],
  ])('is answered by %s', (_, question, answers) => {
    const { excerpts } = inspect(source, { question }, { characters: 3000 });
    expect(answers.filter((answer) => !holds(excerpts, parseCitation(answer)!))).toEqual([]);
  });

  it('takes a registered value for the default', () => {
    const [best] = inspect(source, { question: 'How many samples does eviction take?' }).excerpts;
    expect(best).toMatchObject({ path: 'config.c', role: 'default' });
  });

  it('has no hits when only one of its words is in the source', () => {
    expect(inspect(source, { question: 'How is the mining reward of a transaction paid?' })).toMatchObject({
      terms: [],
      termsWithoutHits: ['mining reward of a transaction paid'],
    });
  });

  it('is matched more loosely than quoted text', () => {
    const question = 'Who says "expired lease revoked"?';
    expect(inspect(source, { question }).termsWithoutHits).toEqual(['expired lease revoked']);
  });
});
