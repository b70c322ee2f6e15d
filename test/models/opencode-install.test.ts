import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, it } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { systemPrompt } from '../../src/agents/sub-agent.js';
import { SUB_AGENTS } from '../../src/agents/sub-agents.js';
import { CLI, runCli, tempFolder } from '../support/cli.js';

const install = (project: string, ...flags: string[]) =>
  runCli(['opencode', 'install', project, '--json', ...flags]);
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const agentFile = (project: string, name: string) => join(project, '.opencode/agents', `sql-dis-${name}.md`);

async function faults(project: string) {
  const { code, json } = await install(project, '--check');
  const files = json().files.filter(({ status }) => status !== 'current');
  expect(code).toBe(files.length > 0 ? 1 : 0);
  return files.map(
    ({ path, status, problem }) => `${path.slice(project.length + 1)} ${status} ${problem ?? ''}`,
  );
}

it("writes the server, the skill and five tool-less agents with the product's own prompts", async () => {
  const project = tempFolder();
  expect(await faults(project)).toHaveLength(7);
  expect(readdirSync(project)).toEqual([]);

  expect((await install(project)).code).toBe(0);
  expect(parse(read(project, 'opencode.json')).mcp.shardwise.command).toEqual([process.execPath, CLI, 'mcp']);
  expect(read(project, '.opencode/skills/sql-distributed/SKILL.md')).toContain('optimize_sql');
  expect(SUB_AGENTS).toHaveLength(5);
  for (const agent of SUB_AGENTS) {
    const [, front, body] = read(project, '.opencode/agents', `${agent.name}.md`).split('---\n');
    expect(parseYaml(front)).toMatchObject({ mode: 'subagent', permission: { task: 'deny', edit: 'deny' } });
    expect(body.trim()).toBe(systemPrompt(agent, 'en'));
  }
  expect(await faults(project)).toEqual([]);
});

it.each([
  ['LF', (text: string) => text],
  ['CRLF and a byte-order mark', (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])("keeps the user's comments, servers and flags, in a file with %s", async (_, saved) => {
  const project = tempFolder({
    'opencode.jsonc': saved(`{
\t// 我的设置
\t"theme": "dark",
\t"mcp": {
\t\t"notes": { "type": "local", "command": ["notes"] },
\t\t"shardwise": { "type": "local", "command": ["old", "mcp", "--engine", "tdsql"], "environment": { "A": "1" } },
\t},
}
`),
  });
  await install(project);
  const text = read(project, 'opencode.jsonc');
  expect(text).toContain('\t// 我的设置');
  expect(parse(text)).toEqual({
    theme: 'dark',
    mcp: {
      notes: { type: 'local', command: ['notes'] },
      shardwise: {
        type: 'local',
        command: [process.execPath, CLI, 'mcp', '--engine', 'tdsql'],
        environment: { A: '1' },
      },
    },
  });
  expect(await faults(project)).toEqual([]);
});

it('finds drift and broken front matter, and mends them without losing an edit', async () => {
  const project = tempFolder();
  await install(project);
  const edit = (name: string, from: string, to: string) =>
    writeFileSync(agentFile(project, name), read(agentFile(project, name)).replace(from, to));
  edit('review', 'mode: subagent', 'mode: primary\nmodel: mine/small');
  edit('dml-advisor', 'You are', 'My own words. You are');
  edit('index-advisor', 'description: ', 'description: Indexes: ');
  edit('skill-analysis', 'mode: subagent', 'mode: subagent\ntemperature: 0.1');
  rmSync(agentFile(project, 'rule-match'));

  expect(await faults(project)).toEqual([
    expect.stringMatching(/rule-match.md missing/),
    expect.stringMatching(/dml-advisor.md drifted the text changed/),
    expect.stringMatching(/index-advisor.md broken its front matter is not valid YAML/),
    expect.stringMatching(/review.md drifted mode changed/),
  ]);
  const { files } = (await install(project)).json();
  expect(await faults(project)).toEqual([]);
  expect(read(agentFile(project, 'review'))).toContain('model: mine/small');
  expect(read(files.find(({ path }) => path.includes('dml-advisor')).backup)).toContain('My own words.');
});

it('writes nothing beside a configuration that it cannot read', async () => {
  const project = tempFolder({ 'opencode.json': '{\n  "theme": "dark"\n  "mcp": {}\n}' });
  const { code, stderr } = await install(project);
  expect(code).toBe(2);
  expect(stderr).toMatch(/Mend .*opencode.json first: line 3/);
  expect(readdirSync(project)).toEqual(['opencode.json']);
});

it("installs for every project into OpenCode's own folder", async () => {
  const config = tempFolder();
  await runCli(['opencode', 'install', '--global'], { env: { XDG_CONFIG_HOME: config }, cwd: tempFolder() });
  expect(readdirSync(join(config, 'opencode')).sort()).toEqual(['agents', 'opencode.json', 'skills']);
});
