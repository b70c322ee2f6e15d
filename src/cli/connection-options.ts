import type { Command } from 'commander';
import { parseConnectionUrl, type ConnectionSettings } from '../database/settings.js';
import { UserError } from '../support/errors.js';

export interface ConnectionOptions {
  db?: string;
  sandbox?: boolean;
  budget?: string;
}

/** Adds `--db` and `--budget`. Read them back with `connectionFrom` and `budgetSecondsFrom`. */
export function addConnectionOptions(command: Command): Command {
  return command
    .option('--db <url>', 'mysql://USER@HOST:PORT/DATABASE; the password may be in SHARDWISE_DB_PASSWORD')
    .option('--budget <seconds>', 'the most server time to spend on one statement (default: 120)');
}

export function addSandboxOption(command: Command): Command {
  return command.option('--sandbox', 'allow trial indexes and rolled-back writes on this database');
}

/** Undefined when the user named no database. */
export function connectionFrom({ db, sandbox = false }: ConnectionOptions): ConnectionSettings | undefined {
  if (db === undefined) {
    if (sandbox) throw new UserError('--sandbox needs --db.');
    return undefined;
  }
  const settings = parseConnectionUrl(db);
  const password = settings.password ?? process.env.SHARDWISE_DB_PASSWORD ?? process.env.MYSQL_PWD;
  return { ...settings, password, sandbox };
}

/** What `new ServerBudget` takes. */
export function budgetSecondsFrom({ budget }: ConnectionOptions): number | undefined {
  if (budget === undefined) return undefined;
  const seconds = Number(budget);
  if (Number.isFinite(seconds) && seconds > 0) return seconds;
  throw new UserError('--budget takes a number of seconds above 0.');
}
