import { DEFAULT_BUDGET_SECONDS } from '../database/budget.js';
import { readDefinitions } from '../database/definitions.js';
import { Sandbox } from '../database/sandbox/sandbox.js';
import { TrialIndexes } from '../database/sandbox/trial-indexes.js';
import type { ConnectionSettings } from '../database/settings.js';
import { nameOf, storedTableRefs } from '../database/table-names.js';
import { startTwin } from '../database/twin/twin.js';
import type { Member } from './members.js';
import type { WorkloadHost, WorkloadRequest } from './request.js';
import { connect, type Schema } from './schema.js';
import { TimedMeter } from './timed-meter.js';

/** A server where indexes can be built and statements timed. */
export interface TestBed {
  readonly trials: TrialIndexes;
  readonly meter: TimedMeter;
  readonly isTwin: boolean;
  readonly warnings: readonly string[];
}

interface Wanted {
  readonly members: readonly Member[];
  readonly schema: Schema;
  /** How many indexes will be built. */
  readonly indexCount: number;
}

/** Does `work` on the user's sandbox, or else on one twin for all the statements. Nothing is left on either. */
export async function withTestBed<Result>(
  { members, schema, indexCount }: Wanted,
  request: WorkloadRequest,
  { signal, progress }: WorkloadHost,
  work: (bed: TestBed) => Promise<Result>,
): Promise<Result> {
  const statements = members.map(({ facts }) => facts.statement);
  const eachSeconds = request.budgetSeconds ?? DEFAULT_BUDGET_SECONDS;
  const budgetSeconds = eachSeconds * (members.length + indexCount);

  async function workOn(connection: ConnectionSettings, isTwin: boolean, warnings: readonly string[]) {
    const session = await connect({ ...(isTwin ? {} : request), connection, budgetSeconds }, signal);
    let sandbox: Sandbox | undefined;
    try {
      const names = statements.flatMap(({ root }) => storedTableRefs(root).map(nameOf));
      const { definitions } = await readDefinitions(session, names);
      sandbox = await Sandbox.open(session, { progress, throwAway: isTwin });
      const trials = await TrialIndexes.open(sandbox, session, definitions);
      const meter = new TimedMeter(session, trials, definitions, (eachSeconds * 1000) / 10);
      return await work({ trials, meter, isTwin, warnings });
    } finally {
      session.close();
      await sandbox?.close();
    }
  }

  if (request.connection?.sandbox) return workOn(request.connection, false, []);
  const { context, environment } = schema;
  const program = request.serverProgram;
  const twin = await startTwin({
    catalog: context.catalog,
    statements,
    environment,
    program,
    signal,
    progress,
  });
  try {
    const warnings = [twin.label, ...twin.warnings].map((text) => text[request.language ?? 'en']);
    return await workOn(twin.settings, true, warnings);
  } finally {
    await twin.stop();
  }
}
