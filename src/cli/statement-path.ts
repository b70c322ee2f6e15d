import { existsSync } from 'node:fs';
import { UserError } from '../support/errors.js';

/** Parses an argument that names a file of statements. People also type the statement itself there. */
export function statementPath(path: string): string {
  if (!/^\s*(select|with|update|delete|insert|show)\s/i.test(path) || existsSync(path)) return path;
  throw new UserError(
    'That is a statement, not a file. Save it in one, or pipe it in and give - as the file.',
  );
}
