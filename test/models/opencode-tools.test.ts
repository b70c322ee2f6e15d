import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, it, onTestFinished } from 'vitest';
import { SUB_AGENTS } from '../../src/agents/sub-agents.js';
import { runCli, tempFolder } from '../support/cli.js';
import { SHOP_SCHEMA } from '../support/shop.js';
import { isolatedOpenCode, OPENCODE_VERSIONS, pluginPlaceholders } from './opencode-home.js';
import { startScriptedModel, type Step } from './scripted-server.js';

const SLOW = 'SELECT id FROM products p WHERE (SELECT COUNT(*) FROM reviews r WHERE r.product_id = p.id) > 0';
const INPUT = { file: 'slow.sql', schema: ['schema.sql'] };
const TASK = { description: 'Review', prompt: 'Is it safe?' };

function stepsOn(version: string): Step[] {
  const code = `return await tools.shardwise.optimize_sql(${JSON.stringify(INPUT)})`;
  const tools =
    version < '2'
      ? [
          { name: 'skill', input: { name: 'sql-distributed' } },
          { name: 'shardwise_optimize_sql', input: INPUT },
          { name: 'task', input: { ...TASK, subagent_type: 'sql-dis-review' } },
        ]
      : [
          { name: 'skill', input: { id: 'sql-distributed' } },
          { name: 'execute', input: { code } },
          { name: 'subagent', input: { ...TASK, agent: 'sql-dis-review' } },
        ];
  return tools.map((tool) => ({ tool }));
}

it.each(OPENCODE_VERSIONS)(
  'the real OpenCode %s lists the agents and optimizes through the tool',
  async (version) => {
    const steps = stepsOn(version);
    const results: string[] = [];
    const server = await startScriptedModel(({ body }) => {
      if (!body.tools?.length) return 'Safe.';
      const result = body.messages.findLast(({ role }) => role === 'tool')?.content;
      // 2.x connects to MCP servers in the background.
      if (result?.includes('Unknown tool')) return { ...steps[1], delayMs: 1000 };
      if (result) results.push(result);
      return steps[results.length] ?? 'Done.';
    });
    onTestFinished(() => server.close());
    const { program, env, callOuts } = await isolatedOpenCode(version, server.url);
    const cwd = tempFolder({
      'slow.sql': SLOW,
      'schema.sql': SHOP_SCHEMA,
      ...pluginPlaceholders('.opencode', version),
    });
    await runCli(['opencode', 'install'], { cwd });

    const args = ['run', ...(version < '2' ? [] : ['--standalone']), '--title', 'Test', 'Speed up slow.sql'];
    const running = promisify(execFile)(program, args, { cwd, env, timeout: 100_000 });
    running.child.stdin!.end();
    expect((await running).stdout).toContain('Done.');

    const main = server.requests
      .filter(({ body }) => body.tools?.length)
      .map(({ body }) => JSON.stringify(body));
    for (const { name } of SUB_AGENTS) expect(main[0]).toContain(name);
    expect(results).toEqual([
      expect.stringContaining('Shardwise runs the whole workflow'),
      expect.stringContaining('unmeasured'),
      expect.stringContaining('Safe.'),
    ]);
    expect(Math.max(...main.map((text) => countTokens(text)))).toBeLessThan(16_000);
    expect(server.requests.find(({ body }) => !body.tools?.length)?.system).toContain(
      'You are sql-dis-review',
    );
    expect(callOuts).toEqual([]);
  },
);
