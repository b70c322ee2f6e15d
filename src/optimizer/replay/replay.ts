import { join } from 'node:path';
import { readCatalog } from '../../catalog/read-catalog.js';
import type { ConfirmedKeys } from '../../catalog/shard-confirmations.js';
import type { ModelConfig } from '../../models/config.js';
import { withModel } from '../../models/open.js';
import { UserError } from '../../support/errors.js';
import { writeStored } from '../../support/stored-json.js';
import { caseFolder } from '../cases.js';
import { optimize } from '../optimize.js';
import type { Report } from '../report.js';
import { CALLS_FOLDER } from '../reporting/report-of.js';
import type { OptimizeRequest } from '../request.js';
import { DISPATCH_REPORT, dispatchReport, type DispatchReport } from './dispatch-report.js';
import { claimFolder, readFixture, writeFixture, type Fixture } from './fixture.js';
import { playback, type Answers, type Playback } from './playback.js';

interface ReplayOptions {
  /** Put the recorded questions to this model, in place of the recorded replies. */
  readonly model?: ModelConfig;
  /** An empty folder, to keep the replay in as a fixture. */
  readonly save?: string;
  readonly signal?: AbortSignal;
}

export interface Replayed {
  readonly dispatch: DispatchReport;
  /** Where `dispatch` was written. */
  readonly path: string;
  readonly rounds: readonly Answers[];
  /** With no server, nothing in it is measured. */
  readonly report: Report;
  /** The same answers once the missing shard evidence is supplied. Absent when none was missing. */
  readonly retry?: Report;
}

/** Runs a fixture or a finished case through the optimizer again, with no server. */
export async function replay(source: string, { model, save, signal }: ReplayOptions = {}): Promise<Replayed> {
  const fixture = await readFixture(source);
  if (save) await claimFolder(save);
  const request = requestFor(fixture);

  let played: Playback | undefined;
  const [report] = await withModel(model ?? { provider: 'replay', model: fixture.calls }, (opened) => {
    const options = { title: `Replay of ${fixture.name}`, always: request.settings?.all_agents, signal };
    const advisors = (folder: string) => (played = playback(fixture.briefs, opened!, { ...options, folder }));
    return optimize(request, { signal, advisors });
  });
  if (!report?.case_id || !played?.answers.size) {
    throw new UserError(`${fixture.name} cannot be replayed. ${report?.reason ?? 'No sub-agent was asked.'}`);
  }
  // A recorded failure is part of the case. A new one is not.
  const failure = played.record().failures.find(({ kind }) => model || kind === 'replay_mismatch');
  if (failure) throw new UserError(failure.message);

  const confirmedKeys = standInKeys(fixture, report.missing_context);
  const answered = played;
  const [retry] =
    report.missing_context.length > 0
      ? await optimize({ ...request, confirmedKeys }, { signal, advisors: () => answered })
      : [];
  const dispatch = dispatchReport(fixture, played, report, retry ?? report);
  const folder = caseFolder(report.case_id);
  if (save) await writeFixture(save, model ? { ...fixture, calls: join(folder, CALLS_FOLDER) } : fixture);
  const path = join(save ?? folder, DISPATCH_REPORT);
  await writeStored(path, dispatch);
  const rounds = [...played.answers].sort(([a], [b]) => a - b).map(([, answers]) => answers);
  return { dispatch, path, rounds, report, retry };
}

function requestFor({ name, sql, baseline, tableContext, facts, briefs: [first] }: Fixture): OptimizeRequest {
  return {
    statements: [{ text: sql, line: 1, sqlMode: first?.sql_mode || undefined }],
    source: name,
    language: first?.language,
    settings: { all_agents: first?.all_agents },
    tableContext: { ...tableContext, distributed_context: facts },
    baseline,
  };
}

/** An answer for each table that lacks evidence. The check is that an answer clears the gap, so any key will do. */
function standInKeys({ tableContext, facts }: Fixture, missing: readonly string[]): ConfirmedKeys {
  const { catalog } = readCatalog(tableContext.tables.map(({ ddl }) => ddl));
  return Object.fromEntries(
    catalog.tables
      .filter(({ name }) => missing.includes(name))
      .map(({ name, columns, indexes }) => {
        const known = facts.tables.find(({ table }) => table === name)?.shard_keys ?? [];
        const index_scopes = Object.fromEntries(indexes.map((index) => [index.name, 'local'] as const));
        return [name, { shard_keys: known.length > 0 ? known : [columns[0]!.name], index_scopes }];
      }),
  );
}
