import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { startScriptedModel } from '../models/scripted-server.js';
import { tempFolder } from '../support/cli.js';
import { startEditor, type Editor } from './editor.js';
import { packageVsix } from './vsix.js';

/** An extension that offers one language model, and notes each prompt in a file. */
const MODEL_EXTENSION = {
  'package.json': JSON.stringify({
    name: 'scripted-model',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.104.0' },
    main: 'main.js',
    activationEvents: ['onStartupFinished'],
    contributes: { languageModelChatProviders: [{ vendor: 'scripted', displayName: 'Scripted' }] },
  }),
  'main.js': `
    const vscode = require('vscode');
    exports.activate = () => vscode.lm.registerLanguageModelChatProvider('scripted', {
      provideLanguageModelChatInformation: () => [{
        id: 'small', name: 'Scripted Small', family: 'scripted', version: '1',
        maxInputTokens: 9000, maxOutputTokens: 2000, capabilities: {},
      }],
      async provideLanguageModelChatResponse(model, messages, options, progress) {
        require('fs').appendFileSync(process.env.PROMPTS_FILE, messages[0].content[0].value);
        for (const piece of ['{"ok":', ' true}']) progress.report(new vscode.LanguageModelTextPart(piece));
      },
      provideTokenCount: async () => 1,
    });`,
};

let editor: Editor;
let server: Awaited<ReturnType<typeof startScriptedModel>>;
const promptsFile = join(tempFolder({ prompts: '' }), 'prompts');

beforeAll(async () => {
  server = await startScriptedModel(({ headers }) =>
    headers.authorization === 'Bearer right-key' ? { json: { ok: true } } : { status: 401 },
  );
  editor = await startEditor({
    extensions: [await packageVsix(tempFolder(MODEL_EXTENSION))],
    env: { PROMPTS_FILE: promptsFile },
  });
});
afterAll(() => Promise.all([editor?.stop(), server.close()]));
beforeEach(() => editor.reset());

async function chooseServer(key: string) {
  await editor.command('Shardwise: Choose Model');
  await editor.pick('An OpenAI-compatible server');
  await editor.answer('base URL', server.url);
  await editor.answer("model's name", 'scripted');
  await editor.answer('context length', '16000');
  await editor.answer('API key', key);
}

it('saves nothing when the test call fails', async () => {
  await chooseServer('wrong-key');
  await editor.notified('The key is missing or was refused');
  expect(editor.userSettings()).not.toHaveProperty(['shardwise.model']);
});

it('saves a server that answers, and keeps its key out of the settings', async () => {
  await chooseServer('right-key');
  await editor.notified('scripted answered');
  expect(editor.userSettings()['shardwise.model']).toEqual({
    provider: 'openai',
    base_url: server.url,
    model: 'scripted',
    context_tokens: 16000,
  });

  await editor.reset();
  await chooseServer('');
  await editor.notified('scripted answered');
});

it('calls a model that is registered in VS Code from the worker', async () => {
  await editor.command('Shardwise: Choose Model');
  await editor.pick('A model in VS Code');
  await editor.pick('Scripted Small');
  await editor.notified('answered, and Shardwise will use it');
  expect(readFileSync(promptsFile, 'utf8')).toContain('Reply with {"ok": true}');
  expect(editor.userSettings()['shardwise.model']).toEqual({
    provider: 'vscode',
    model: 'scripted/small',
    context_tokens: 9000,
  });
});
