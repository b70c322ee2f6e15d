// A whole sandbox run as a program, for tests to interrupt. Arguments: URL, statement, table, index columns.
import { reportFailure, runCommand } from '../../src/cli/run.js';
import { readDefinitions } from '../../src/database/definitions.js';
import { withSession } from '../../src/database/session.js';
import { parseConnectionUrl } from '../../src/database/settings.js';
import { Gate } from '../../src/gate/gate.js';
import { parseStatement } from '../../src/sql/parse.js';

const [url, sql, table, ...columns] = process.argv.slice(2) as [string, string, string, ...string[]];
const index = { name: 'llm_idx_advised', table, columns: columns.map((name) => ({ name })) };

runCommand({}, ({ signal }) =>
  withSession({ ...parseConnectionUrl(url), sandbox: true }, { signal }, async (session) => {
    const { definitions } = await readDefinitions(session, [{ name: table }]);
    const gate = await Gate.open({ session, statement: parseStatement(sql), definitions });
    try {
      const race = await gate.race({ sql, indexes: [index] }, 60_000);
      return { json: race, text: () => `${gate.method} ${race.outcome}` };
    } finally {
      await gate.close();
    }
  }),
).catch(reportFailure);
