import { onTestFinished } from 'vitest';
import { readDefinitions } from '../../src/database/definitions.js';
import type { SessionOptions } from '../../src/database/session.js';
import { nameOf, storedTableRefs } from '../../src/database/table-names.js';
import type { IndexDefinition } from '../../src/engines/engine.js';
import { Gate } from '../../src/gate/gate.js';
import { parseStatement } from '../../src/sql/parse.js';
import { openSession } from './session.js';

/** The real-data gate for one statement. It is closed when the test ends, unless the test closes it. */
export async function openGate(
  url: string,
  sql: string,
  options: SessionOptions & { sandbox?: boolean } = {},
) {
  const session = await openSession(url, options);
  const statement = parseStatement(sql, session.environment.mode);
  const { definitions } = await readDefinitions(session, storedTableRefs(statement.root).map(nameOf));
  const gate = await Gate.open({ session, statement, definitions });
  onTestFinished(() => gate.close().catch(() => undefined));
  return gate;
}

export function indexOn(table: string, ...columns: string[]): IndexDefinition {
  return { name: `llm_idx_${columns.join('_')}`, table, columns: columns.map((name) => ({ name })) };
}
