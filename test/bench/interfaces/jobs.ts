import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Editor } from '../../editor/editor.js';
import { BANNER, entry } from '../../workload/make-log.js';
import { clinicSchema, clinicStatements, equivalentPair } from './clinic.js';

/** One piece of work, as each interface asks for it. Paths start in the workspace. */
export interface Job {
  readonly name: string;
  readonly connected?: boolean;
  readonly command: readonly string[];
  readonly tool: readonly [name: string, input: Record<string, unknown>];
  /** What the user does, and what shows when the work is done: in our page, unless it is `inWorkbench`. */
  readonly act: (editor: Editor) => Promise<unknown>;
  readonly done: string;
  readonly inWorkbench?: boolean;
}

export interface Setting {
  /** 1 for the usual size. */
  readonly scale: number;
  readonly folder: string;
  readonly resultRef: string;
  readonly store?: string;
  readonly clone?: string;
}

const script = (statements: readonly string[]) => statements.map((sql) => `${sql};\n`).join('');

export function workspaceFiles(scale: number) {
  const wards = 10 * scale;
  const [a, b] = equivalentPair(scale);
  const log = clinicStatements(1000, wards).map((sql, n) => entry(sql, (n % 37) / 10));
  return {
    'schema.sql': clinicSchema(wards),
    'one.sql': script(clinicStatements(1, 1)),
    'many.sql': script(clinicStatements(20 * scale, wards)),
    'project.sql': script(clinicStatements(200 * scale, wards)),
    'a.sql': a,
    'b.sql': b,
    'pair.sql': script([a, b]),
    'rows.sql': 'SELECT * FROM visits_0',
    'sample.sql': `SELECT * FROM visits_0 LIMIT ${5000 * scale}`,
    'mysql-slow.log': BANNER + log.join('').repeat((1e7 * scale) / log.join('').length),
  };
}

async function choose(editor: Editor, path: string) {
  await editor.prompt.locator('.monaco-list-row').first().waitFor();
  await editor.page.locator('.quick-input-box input').fill(path);
  await editor.page.waitForTimeout(1000);
  await editor.prompt.getByRole('button', { name: 'OK' }).click();
}

const runOn = (file: string, command: string, selectAll = false) =>
  async function act(editor: Editor) {
    await editor.open(file);
    if (selectAll) await editor.page.keyboard.press('Control+A');
    await editor.page.waitForTimeout(2000);
    await editor.command(`Shardwise: ${command}`);
  };

export function jobsFor({ scale, folder, resultRef, store, clone }: Setting): Job[] {
  const schema = ['schema.sql'];
  const [a, b] = equivalentPair(scale);
  const instruction = 'Which doctors miss the most visits?';
  const jobs: Job[] = [
    {
      name: 'Optimize one statement from DDL',
      command: ['optimize', 'one.sql', '--schema', ...schema],
      tool: ['optimize_sql', { file: 'one.sql', schema }],
      act: runOn('one.sql', 'Optimize'),
      done: '#export',
    },
    {
      name: 'Optimize a file from DDL',
      command: ['optimize', 'many.sql', '--schema', ...schema],
      tool: ['optimize_sql', { file: 'many.sql', schema }],
      act: runOn('many.sql', 'Optimize Whole File'),
      done: `#statement-${20 * scale - 1} .codicon:not(.codicon-circle-large, .codicon-loading)`,
    },
    {
      name: 'Check',
      command: ['check', 'project.sql', '--schema', ...schema],
      tool: ['check_sql', { paths: ['project.sql'], schema }],
      act: (editor) => editor.open('project.sql'),
      done: '.squiggly-info',
      inWorkbench: true,
    },
    {
      name: 'Rank a slow log',
      command: ['workload', 'mysql-slow.log'],
      tool: ['analyze_workload', { log: 'mysql-slow.log' }],
      async act(editor) {
        await editor.command('Shardwise: Analyze a Slow Log');
        await choose(editor, join(folder, 'mysql-slow.log'));
      },
      done: '#groups',
    },
    {
      name: 'Optimize on a connection',
      connected: true,
      command: ['optimize', 'one.sql'],
      tool: ['optimize_sql', { file: 'one.sql' }],
      act: runOn('one.sql', 'Optimize'),
      done: '#export',
    },
    {
      name: 'Verify',
      connected: true,
      command: ['verify', 'a.sql', 'b.sql'],
      tool: ['verify_sql', { a, b }],
      act: runOn('pair.sql', 'Verify Equivalence', true),
      done: 'h1.good',
    },
    {
      name: 'Store a result',
      connected: true,
      command: ['query', 'rows.sql'],
      tool: ['run_query', { sql: 'SELECT * FROM visits_0' }],
      act: runOn('rows.sql', 'Run and Analyze'),
      done: '#statistics',
    },
    {
      name: 'Analyze a result',
      connected: true,
      command: ['analyze', resultRef, instruction, '--yes'],
      tool: ['analyze_query_result', { resultRef, instruction }],
      async act(editor) {
        await runOn('sample.sql', 'Run and Analyze')(editor);
        await editor.answer('rows will be sent', instruction);
        void editor.dialog.getByRole('button', { name: 'Start' }).click({ timeout: 5000 }).catch(String);
      },
      done: '.summary',
    },
  ];
  return [...(store ? [sessionsJob(store)] : []), ...(clone ? [sourceJob(clone)] : []), ...jobs];
}

const sessionsJob = (store: string): Job => ({
  name: 'List sessions',
  command: ['sessions', store],
  tool: ['session_logs', { store }],
  act: (editor) => editor.command('Shardwise: Open session logs'),
  done: 'tbody td:nth-child(4):not(:empty)',
});

function sourceJob(repo: string): Job {
  const sha = execFileSync('git', ['-C', repo, 'rev-parse', 'HEAD'], { encoding: 'utf8' }).trim();
  const question = 'What happens when the connection timeout is reached?';
  return {
    name: 'Ask about source',
    command: ['investigate', question, '--repo', repo, '--sha', sha],
    tool: ['investigate_source', { question, repo, sha }],
    async act(editor) {
      await editor.command('Shardwise: Investigate Database Source');
      await editor.pick('Choose a folder');
      await choose(editor, repo);
      await editor.answer('full commit SHA', sha);
      await editor.answer('One question', question);
    },
    done: 'details.citation',
  };
}
