import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import * as z from 'zod';
import { askJson, readJsonReply } from '../../src/models/ask-json.js';
import { logCalls, readLoggedCalls } from '../../src/models/call-log.js';
import { openModel } from '../../src/models/open.js';
import { tempFolder } from '../support/cli.js';
import { startScriptedModel, type Script } from './scripted-server.js';

const schema = z.object({ sql: z.string() });
const request = {
  agent: 'tester',
  system: 'Reply in JSON.',
  prompt: 'Line one\nLine two',
  maxOutputTokens: 100,
};

async function logged(script: Script) {
  const server = await startScriptedModel(script);
  onTestFinished(() => server.close());
  const folder = join(tempFolder(), 'calls');
  return {
    server,
    folder,
    model: logCalls(await openModel(server.config), { folder, agent: 'test', title: 'Test' }),
  };
}

it.each([
  ['```json\n{"sql": "SELECT 1"}\n```', 'SELECT 1'],
  ['Here {it} is: {"sql": "SELECT \'}\'"} Enjoy!', "SELECT '}'"],
  ['Draft: {"sql": "a"} Final: {"sql": "b"}', 'b'],
  ['{"sql": "SELECT\n1"}', 'SELECT\n1'],
])('reads the object in %j', (text, sql) => {
  expect(readJsonReply(text, schema)).toEqual({ value: { sql } });
});

it('asks for one repair, naming the problem, and logs both calls', async () => {
  const { server, folder, model } = await logged([{ json: { sql: 1 } }, { json: { sql: 'SELECT 1' } }]);
  expect((await askJson(model, request, schema)).value).toEqual({ sql: 'SELECT 1' });
  expect(server.requests[1].prompt).toMatch(/refused:.*expected string.*sql/s);
  expect((await readLoggedCalls(folder)).map(({ reply }) => reply)).toEqual([
    '{"sql":1}',
    '{"sql":"SELECT 1"}',
  ]);
});

it('gives up after the repair', async () => {
  const { server, model } = await logged(['No.']);
  await expect(askJson(model, request, schema)).rejects.toMatchObject({ kind: 'invalid_reply' });
  expect(server.requests).toHaveLength(2);
});

it('replays a log, and points at the line of a prompt that has changed', async () => {
  const { folder, model } = await logged(['recorded']);
  await model.call(request);
  const replay = await openModel({ provider: 'replay', model: folder });
  expect((await replay.call(request)).text).toBe('recorded');
  await expect(replay.call({ ...request, prompt: 'Line one\nLine 2' })).rejects.toThrow(
    'Line 3 was "Line two" and is now "Line 2"',
  );
});
