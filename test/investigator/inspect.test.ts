import { describe, expect, it } from 'vitest';
import { holds, parseCitation } from '../../src/investigator/citation.js';
import { inspect, PACK_CHARACTERS } from '../../src/investigator/inspect.js';
import { prepare } from '../../src/investigator/prepare.js';
import { isProductSource } from '../../src/investigator/source-files.js';
import { focusTermsOf } from '../../src/investigator/terms.js';
import { MINIDB, repository } from './repository.js';

async function packOf(files: Record<string, string | Uint8Array>, question: string, focus?: string[]) {
  const { repo, sha } = repository(files);
  const pack = inspect((await prepare(repo, sha)).source, { question, focus });
  return { ...pack, has: (citation: string) => holds(pack.excerpts, parseCitation(citation)!) };
}

describe('following a setting from its user-facing name to the line that obeys it', () => {
  const cases = {
    Go: [
      'minidb_join_batch_size',
      MINIDB,
      ['variable/defaults.go:3', 'executor/join.go:4', 'executor/run.go:4'],
    ],
    C: [
      'lock-wait-limit',
      {
        'config.c': 'option options[] = {\n  {"lock-wait-limit", &stall_seconds, 50},\n};\n',
        'lock.c': 'int wait(int spent)\n{\n  if (spent > stall_seconds)\n    return 1;\n}\n',
      },
      ['config.c:2', 'lock.c:3'],
    ],
    'C, registered by a call': [
      'auto-rewrite-percentage',
      {
        'config.c': 'void load() {\n  createInt("auto-rewrite-percentage", 0, server.growth_perc, 100);\n}\n',
        'cron.c': 'void cron() {\n  if (growth >= server.growth_perc) rewrite();\n}\n',
      },
      ['config.c:2', 'cron.c:2'],
    ],
    'C++': [
      'innodb_flush_pages',
      {
        'handler.cc': 'static MYSQL_SYSVAR_ULONG(flush_pages, srv_page_budget,\n  0, "Pages", 200);\n',
        'flush.cc': 'void Flusher::run() {\n  while (done < srv_page_budget) {\n    step();\n  }\n}\n',
      },
      ['handler.cc:1-2', 'flush.cc:2'],
    ],
    'C++, through a constructor and without its prefix': [
      'dt_segment_force_size',
      {
        'Context.cpp':
          'Context::Context()\n    : id(1)\n    , split_bytes(settings.dt_segment_force_size)\n{}\n',
        'Store.cpp': 'void Store::check() {\n  if (bytes >= context->split_bytes) split();\n}\n',
        'Merge.cpp': 'void Merge::check() {\n  if (bytes < segment_force_size) merge();\n}\n',
      },
      ['Store.cpp:2', 'Merge.cpp:2'],
    ],
    'C++, under an alias': [
      'minidb_spill_limit',
      {
        'Service.cpp': 'auto names = {\n  std::make_pair("minidb_spill_limit", "external_bytes"),\n};\n',
        'Sort.cpp': 'void Sort::add() {\n  if (used > settings.external_bytes) spill();\n}\n',
      },
      ['Sort.cpp:2'],
    ],
    Java: [
      'max.row.cache',
      {
        'Settings.java': 'class Settings {\n  final int keptRows = get("max.row.cache", 4096);\n}\n',
        'Cache.java':
          'class Cache {\n  void add() {\n    if (size > settings.keptRows) {\n      evict();\n    }\n  }\n}\n',
      },
      ['Settings.java:2', 'Cache.java:3'],
    ],
    Rust: [
      'raftstore.log-gc-limit',
      {
        'config.rs': 'fn default() -> Config {\n    Config {\n        log_gc_limit: 50,\n    }\n}\n',
        'peer.rs':
          'fn tick(&self) {\n    if self.lag() > self.cfg.log_gc_limit {\n        self.gc();\n    }\n}\n',
      },
      ['config.rs:3', 'peer.rs:2'],
    ],
    TypeScript: [
      'pool_idle_timeout',
      {
        'config.ts': "export const reapAfter = setting('pool_idle_timeout', 30);\n",
        'pool.ts': 'export function reap(idle: number) {\n  if (idle >= reapAfter) close();\n}\n',
      },
      ['config.ts:1', 'pool.ts:2'],
    ],
  } as const;

  it.each(Object.entries(cases))('%s', async (_, [term, files, answers]) => {
    const pack = await packOf(files, `What does ${term} do?`);
    expect(answers.filter((answer) => !pack.has(answer))).toEqual([]);
  });
});

it('finds the source of an error whose values the server filled in', async () => {
  const pack = await packOf(MINIDB, 'What raises "query 4711 is out of memory quota"?');
  expect(pack.has('executor/run.go:5-6')).toBe(true);
});

it('keeps the definition and the deciding line among thousands of mentions, within the bound', async () => {
  const noise = Array.from({ length: 3000 }, (_, n) => `func f${n}() {\n\tlog(spillLimit)\n}\n`).join('\n');
  const files = {
    'a/noise.go': noise,
    'z/limit.go': 'const spillLimit = 64\n',
    'z/sort.go': 'func sort() {\n\tif used > spillLimit {\n\t}\n}\n',
  };
  const pack = await packOf(files, 'What is spillLimit?');
  expect(
    pack.excerpts
      .slice(0, 2)
      .map(({ path }) => path)
      .sort(),
  ).toEqual(['z/limit.go', 'z/sort.go']);
  expect(pack.truncated).toBe(true);
  expect(pack.excerpts.flatMap(({ lines }) => lines).join('\n').length).toBeLessThan(PACK_CHARACTERS);
});

it('numbers lines as git does, whatever the line ends, marks and file names', async () => {
  const path = '存储/a b:c.go';
  const pack = await packOf(
    { [path]: '\uFEFFpackage a\r\n\r\n// 页面\r\nconst pageLimit = 7' },
    'pageLimit?',
  );
  expect(pack.excerpts).toMatchObject([
    { path, start: 3, end: 4, lines: ['// 页面', 'const pageLimit = 7'] },
  ]);
});

it('finds text that is no identifier', async () => {
  const files = {
    'errors.go': 'package a\n\nconst (\n\tErrQuota = 8175\n)\n',
    'zh.go': 'var text = "内存不足"\n',
  };
  const pack = await packOf(files, 'What are these?', ['8175', '内存不足']);
  expect([pack.has('errors.go:4'), pack.has('zh.go:1')]).toEqual([true, true]);
});

it("leaves out tests, including Rust's inline ones", async () => {
  const rust = '#[cfg(test)]\nmod tests {\n    const only_inline: u8 = 1;\n}\nconst real_limit: u8 = 2;\n';
  const pack = await packOf(
    { ...MINIDB, 'lib.rs': rust },
    'Where are onlyInTests, only_inline and real_limit?',
  );
  expect(pack.termsWithoutHits).toEqual(['onlyInTests', 'only_inline']);
  expect(pack.has('lib.rs:5')).toBe(true);

  const tests = [
    'mysql-test/a.cc',
    'src/test/java/A.java',
    'LockTest.java',
    'a.spec.ts',
    'pkg/testkit/a.go',
    '__tests__/a.ts',
  ];
  expect(tests.filter(isProductSource)).toEqual([]);
  const product = ['latest.go', 'contest/attest.c', 'Latest.java'];
  expect(product.filter(isProductSource)).toEqual(product);
});

it.each([
  ['Does TiDB use tidb_mem_quota in HashJoin?', ['tidb_mem_quota', 'HashJoin']],
  ['tidb_mem_quota的默认值是多少？', ['tidb_mem_quota']],
  ['Where is error 8175 thrown?', ['8175']],
  ['Why "Lock wait timeout"?', ['Lock wait timeout']],
  ['How is the hash join chosen?', ['hash join chosen']],
  ['When is a batch split in two, and who retries it?', ['batch split in two', 'retries']],
])('takes the focus terms of %s', (question, terms) => {
  expect(focusTermsOf({ question })).toEqual(terms);
});

it('a file’s name speaks for its lines', async () => {
  const body = [
    'class HashJoin {',
    ...Array(60).fill('  // …'),
    '  double computeCost() {',
    '    return 2 * rows;',
    '  }',
    '}',
  ];
  const pack = await packOf({ 'HashJoin.java': body.join('\n') }, 'How is the cost of a HashJoin computed?');
  expect(pack.has('HashJoin.java:62-63')).toBe(true);
});

it('takes a pasted error apart into its message and its number', () => {
  const question = 'What raises “ERROR 1054 (42S22): Unknown column in field list”?';
  expect(focusTermsOf({ question })).toEqual(['Unknown column in field list', '1054']);
});
