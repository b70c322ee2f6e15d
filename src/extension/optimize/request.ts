import * as vscode from 'vscode';
import * as z from 'zod';
import type { NamedText, OptimizeRequest } from '../../optimizer/request.js';
import { settingsSchema } from '../../optimizer/settings.js';
import { UserError } from '../../support/errors.js';
import { readTextFile } from '../../support/text-file.js';
import { currentAccess } from '../connections/access.js';
import { currentModel } from '../models/current.js';
import { schemaFor, workspaceOf } from '../schema/files.js';
import { currentLanguage } from '../shell/language.js';
import { setting, serverProgram } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';
import type { Origin } from './case.js';
import { sampleValues } from './samples.js';
import type { Target } from './target.js';
import { text } from './text.js';

/** What the user asked for, beyond the settings. */
export interface Order extends Target, Pick<Origin, 'twin' | 'accepted' | 'proposals'> {
  /** Pasted evidence, which takes the place of the connection. */
  readonly evidence?: string;
  readonly askValues?: boolean;
  /** The id of an unfinished case to go on with. */
  readonly resume?: string;
}

const SETTINGS = {
  mode: 'mode',
  threshold_percent: 'thresholdPercent',
  max_rounds: 'maxRounds',
  max_tables: 'maxTables',
  indexes: 'indexes',
  all_agents: 'allAgents',
};

/** Asks for whatever is missing: consent, a password, sample values. `notes` are for the user, beside the answer. */
export async function requestFor(
  shell: Shell,
  order: Order,
): Promise<{ request: OptimizeRequest; notes: string[] }> {
  const { document, statements, twin, accepted, proposals, resume } = order;
  if (twin) shell.requireTrust();
  const sql = [...statements.map((each) => each.text), ...(proposals ?? [])].join('\n');
  const [{ access, values }, { sources, shardRules, ambiguous }, libraries, model] = await Promise.all([
    askUser(shell, order),
    schemaFor(shell, document, sql),
    librariesFor(document),
    currentModel(shell),
  ]);

  const notes = (access ? [] : ambiguous).map(({ table, paths }) =>
    text.ambiguous(table, paths.map((path) => vscode.workspace.asRelativePath(path)).join(', ')),
  );
  const request: OptimizeRequest = {
    statements: statements.map((statement, position) => ({ ...statement, params: values[position] })),
    source: document.uri.fsPath,
    language: currentLanguage(),
    settings: settingsFor(document),
    schemas: access ? [] : sources,
    shardRules,
    libraries,
    connection: access?.settings,
    budgetSeconds: access?.budgetSeconds,
    engine: access ? access.engine : setting('engine', '', document) || undefined,
    serverProgram: serverProgram(),
    model,
    twin,
    accepted,
    proposals,
    resume,
  };
  return { request, notes };
}

async function askUser(shell: Shell, { evidence, twin, statements, askValues }: Order) {
  const access = evidence === undefined ? await currentAccess(shell) : undefined;
  return { access, values: access || twin ? await sampleValues(shell, statements, askValues) : [] };
}

async function librariesFor(document: vscode.TextDocument): Promise<NamedText[]> {
  const folder = workspaceOf(document);
  if (!folder) return [];
  const search = async (glob: string) => vscode.workspace.findFiles(new vscode.RelativePattern(folder, glob));
  const files = (await Promise.all(setting<string[]>('ruleLibraries', [], folder).map(search))).flat();
  return Promise.all(files.map(async ({ fsPath }) => ({ name: fsPath, text: await readTextFile(fsPath) })));
}

function settingsFor(document: vscode.TextDocument): OptimizeRequest['settings'] {
  const values = Object.entries(SETTINGS).map(([field, name]) => [field, setting(name, undefined, document)]);
  const { data, error } = settingsSchema.safeParse(Object.fromEntries(values));
  if (!data) throw new UserError(text.badSetting(z.prettifyError(error)));
  return data;
}
