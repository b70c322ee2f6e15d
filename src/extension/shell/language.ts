import * as vscode from 'vscode';
import { type Language, languageOf } from '../../support/language.js';
import { type Strings, stringsIn, type StringTable } from './string-table.js';

export function currentLanguage(): Language {
  const chosen = vscode.workspace.getConfiguration('shardwise').get('language', 'auto');
  return languageOf(chosen === 'auto' ? vscode.env.language : chosen);
}

export function localize<Table extends StringTable>(table: Table): Strings<Table> {
  return stringsIn(table, currentLanguage);
}
