import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Advisors } from '../agents/contracts.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Server } from '../database/environment.js';
import { describeConnection } from '../database/settings.js';
import { readPastedPlan } from '../engines/pasted-plan.js';
import { withModel } from '../models/open.js';
import { sqlModeOf } from '../sql/mode.js';
import { UserError } from '../support/errors.js';
import { readStored } from '../support/stored-json.js';
import { CaseStore, HANDOFF_FILE, handoffSchema, TABLE_CONTEXT_FILE } from './case-store.js';
import * as cases from './cases.js';
import type { Evidence } from './evidence/evidence.js';
import { evidenceFromFiles } from './evidence/from-files.js';
import type { Report } from './report.js';
import { unsupportedReport } from './reporting/unsupported.js';
import type { OptimizeHost, OptimizeRequest, StatementInput } from './request.js';
import { readLibrary, type Library } from './rule-match.js';
import { previewCase, runCase, type Setting } from './run-case.js';
import { settingsSchema } from './settings.js';
import { tableContextSchema } from './table-context.js';
import { STEP_WORDS } from './steps.js';

/** What the statements of one request share. */
interface Run {
  readonly request: OptimizeRequest;
  readonly host: OptimizeHost;
  readonly library: Library;
  readonly files: Evidence;
  readonly advisorsFor: (folder: string, state: cases.CaseState) => Advisors | undefined;
  /** Until a connection has once been made, a failure to connect ends the whole run. */
  server?: Server;
  /** Statements in one database share a catalog, and with it what is known of their neighbours. */
  readonly catalogs: Map<string | undefined, Catalog>;
}

/**
 * Optimizes each statement in a case of its own. A bad statement gets an `unsupported` report and the others go on;
 * only a bad request, a server that cannot be reached at all, or a cancel throws.
 */
export async function optimize(request: OptimizeRequest, host: OptimizeHost = {}): Promise<Report[]> {
  const library = readLibrary(request.libraries ?? [], request.language ?? 'en');
  const files = evidenceFromFiles(request.connection ? { ...request, schemas: [] } : request);
  if (request.pastedPlan !== undefined) readPastedPlan(request.pastedPlan, files.context.target.engine);
  if ((request.pastedPlan ?? request.baseline ?? request.proposals?.[0]) && request.statements.length > 1)
    throw new UserError(
      'A pasted plan or a rewrite of your own belongs to one statement, and there are several.',
    );

  return withModel(request.model, async (model) => {
    const agents = model && (await import('../agents/advisors.js'));
    const advisorsFor: Run['advisorsFor'] = (folder, { title, settings }) =>
      host.advisors?.(folder) ??
      (model &&
        agents?.modelAdvisors(model, { folder, title, always: settings.all_agents, signal: host.signal }));
    const run: Run = { request, host, library, files, advisorsFor, catalogs: new Map() };
    if (request.resume !== undefined) return [await resume(run, request.resume)];

    const reports: Report[] = [];
    for (const [position, input] of request.statements.entries()) {
      host.signal?.throwIfAborted();
      const state = newState(request, input);
      await cases.createCaseFolder(state.case_id, input.text);
      reports.push(
        await cases.withCaseLock(state.case_id, (lost) => conduct(run, state, position, lost, { input })),
      );
    }
    return reports;
  });
}

function newState(
  { settings, source, connection }: OptimizeRequest,
  { text, line, ...session }: StatementInput,
): cases.CaseState {
  return {
    case_id: cases.newCaseId(),
    started_at: new Date().toISOString(),
    status: 'running',
    settings: settingsSchema.parse(settings ?? {}),
    ...{ source, line },
    title: text.slice(0, 400).replace(/\s+/g, ' ').trim().slice(0, 100),
    connection: connection && describeConnection(connection),
    session: cases.caseStateSchema.shape.session.parse(session),
  };
}

/** Goes on from a case's own settings, table context and last whole round. A finished case gives its report. */
async function resume(run: Run, id: string): Promise<Report> {
  if (!(await cases.readCaseState(id))) throw new UserError(`There is no case ${id}.`);
  return cases.withCaseLock(id, async (lost) => {
    const state = (await cases.readCaseState(id))!;
    const finished = state.status === 'completed' && (await cases.readCaseReport(id));
    if (finished) return finished;
    const { connection } = run.request;
    if (state.connection !== (connection && describeConnection(connection)))
      throw new UserError(
        `The case ${id} ran on ${state.connection ?? 'no database'}. Resume it on the same.`,
      );

    const path = (file: string) => join(cases.caseFolder(id), file);
    const tableContext =
      (await readStored(path(TABLE_CONTEXT_FILE), tableContextSchema)) ?? run.request.tableContext;
    const request = { ...run.request, tableContext };
    const input = {
      ...state.session,
      text: await readFile(path(cases.STATEMENT_FILE), 'utf8'),
      line: state.line,
    };
    const handoff = await readStored(path(HANDOFF_FILE), handoffSchema);
    return conduct({ ...run, request, files: evidenceFromFiles(request) }, state, 0, lost, {
      input,
      handoff,
    });
  });
}

/** Runs one case under its lock, and records how it ended. */
async function conduct(
  run: Run,
  state: cases.CaseState,
  statement: number,
  lost: AbortSignal,
  start: Pick<Setting, 'input' | 'handoff'>,
): Promise<Report> {
  const { request, host, library, files } = run;
  const { connection, language = 'en' } = request;
  const { onProgress } = host;
  const store = new CaseStore(state);
  const { catalog, target } = files.context;
  const offline = request.twin ? 'twin' : catalog.relations.length > 0 ? 'ddl' : 'none';
  const setting: Setting = {
    ...{ request, host, library, language, store, ...start },
    signal: AbortSignal.any([lost, ...(host.signal ? [host.signal] : [])]),
    source: {
      kind: connection ? (connection.sandbox ? 'sandbox' : 'connection') : offline,
      ...{ engine: target.engine.name, version: target.version, connection: state.connection },
    },
    advisorsIn: (folder) => run.advisorsFor(folder, state),
    step: (step, round, message = STEP_WORDS[step][language]) =>
      onProgress?.({ statement, kind: 'step', step, round, message, caseId: state.case_id }),
    publish: host.stepsOnly
      ? undefined
      : onProgress && ((report) => onProgress({ statement, kind: 'report', report })),
  };

  let report: Report;
  let status: cases.CaseState['status'] = 'completed';
  try {
    setting.step('case_folder', 1);
    store.begin();
    report = await withEvidence(run, setting, (evidence) => runCase(setting, evidence));
  } catch (error) {
    const needsHands = error instanceof UserError && 'journals' in error;
    status = needsHands ? 'manual_intervention' : host.signal?.aborted ? 'cancelled' : 'failed';
    if (host.signal?.aborted || (connection && !run.server)) {
      await store.update({ status });
      throw error;
    }
    const { settings, case_id } = state;
    report = unsupportedReport(start.input, error, { language, settings, case_id, evidence: setting.source });
    if (!report.failed) status = 'completed';
  }
  store.save(cases.REPORT_FILE, report);
  await store.update({ status, verdict: report.verdict, speedup: report.speedup });
  onProgress?.({ statement, kind: 'report', report });
  return report;
}

/** Steps 2 and 5. Each statement has a session of its own, and so a budget of its own. */
async function withEvidence(
  run: Run,
  setting: Setting,
  work: (evidence: Evidence) => Promise<Report>,
): Promise<Report> {
  const { request, files } = run;
  const { input, store, source } = setting;
  setting.step('environment', 1);
  if (!request.connection) {
    const { catalog, target } = files.context;
    const mode = input.sqlMode === undefined ? undefined : sqlModeOf(input.sqlMode);
    setting.step('table_context', 1);
    const { database } = input;
    if (!run.catalogs.has(database)) run.catalogs.set(database, catalog.using(database));
    return work({
      ...files,
      context: { catalog: run.catalogs.get(database)!, target, mode, timeZone: input.timeZone },
    });
  }

  const { connect, evidenceFromServer } = await import('./evidence/from-server.js');
  const session = await connect(request.connection, request, input, setting.signal, run.server);
  run.server = session.environment;
  try {
    const { target, sqlMode, privileges, sandbox } = session.environment;
    Object.assign(source, { engine: target.engine.name, version: target.version });
    store.begin({
      environment: {
        engine: target.engine.name,
        version: target.version,
        sql_mode: sqlMode,
        privileges: [...privileges],
        sandbox,
      },
    });
    setting.step('table_context', 1);
    const { max_tables } = store.state.settings;
    const preview = (evidence: Evidence) => previewCase(setting, evidence);
    return await work(await evidenceFromServer(session, input.text, request, max_tables, preview));
  } finally {
    session.close();
  }
}
