import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const { commands, languages, window, workspace } = vscode;
const uriOf = (name: string) => vscode.Uri.joinPath(workspace.workspaceFolders![0]!.uri, name);
const show = async (name: string) => (await window.showTextDocument(uriOf(name))).document;
const lensesOf = ({ uri }: vscode.TextDocument) =>
  commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
const underlined = (document: vscode.TextDocument) =>
  languages.getDiagnostics(document.uri).map(({ range }) => document.getText(range));

async function until(read: () => unknown, wanted: unknown) {
  for (let tries = 0; ; tries++) {
    try {
      return assert.deepEqual(await read(), wanted);
    } catch (error) {
      if (tries === 600) throw error;
      await sleep(100);
    }
  }
}

async function insert({ uri }: vscode.TextDocument, text: string) {
  const edit = new vscode.WorkspaceEdit();
  edit.insert(uri, new vscode.Position(0, 0), text);
  await workspace.applyEdit(edit);
}

const CONDITION = "DATE(created_at) = '2024-06-15'";

async function diagnosticsFollowTheSchemaAndTheText() {
  const query = await show('query.sql');
  await until(() => underlined(query), [CONDITION]);

  // As text, the column can hold dates in other forms, and the range would miss them.
  await workspace.fs.writeFile(
    uriOf('z_change.sql'),
    Buffer.from('ALTER TABLE orders MODIFY created_at VARCHAR(30);'),
  );
  await until(() => underlined(query), []);
  await workspace.fs.delete(uriOf('z_change.sql'));
  await until(() => underlined(query), [CONDITION]);

  await insert(query, '-- shardwise-ignore\n');
  await until(() => underlined(query), []);
  await commands.executeCommand('undo');
  await until(() => underlined(query), [CONDITION]);
}

async function quickFix(name: string, wanted: RegExp) {
  const document = await show(name);
  await until(() => underlined(document), [CONDITION]);
  const { range } = languages.getDiagnostics(document.uri)[0]!;
  const [fix] = await commands.executeCommand<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    document.uri,
    range,
    'quickfix',
  );
  await workspace.applyEdit(fix!.edit!);
  assert.match(document.getText(), wanted);
  await until(() => underlined(document), []);
}

async function lensesAreOnlyWhereTheyBelong() {
  assert.equal(
    (await lensesOf(await show('mapper.xml'))).length,
    2,
    'one for each statement, however many forms it has',
  );
  assert.equal((await lensesOf(await show('pom.xml'))).length, 0);
  assert.equal((await lensesOf(await show('huge.sql'))).length, 0);
  const query = await show('query.sql');
  assert.equal((await lensesOf(query)).length, 1);
  await commands.executeCommand('shardwise.toggleCodeLens');
  await until(async () => (await lensesOf(query)).length, 0);
}

export async function run() {
  await diagnosticsFollowTheSchemaAndTheText();
  await quickFix(
    'query.sql',
    /^SELECT id \/\* kept \*\/\r\nFROM orders WHERE created_at >= '2024-06-15.*;\r\n$/,
  );
  await quickFix('mapper.xml', /created_at &lt; '2024-06-16[^]*<if test/);
  await lensesAreOnlyWhereTheyBelong();
}
