import { UserError } from '../support/errors.js';
import type { Workload } from './groups.js';
import type { WorkloadReport } from './report.js';
import type { WorkloadHost, WorkloadRequest } from './request.js';
import { readSlowLog } from './slow-log.js';

const toMicroseconds = (ms: number) => Math.round(ms * 1000) / 1000;

/** The workload's groups, the costliest first, with no advice yet. */
export async function rankWorkload(
  request: WorkloadRequest,
  { signal }: WorkloadHost = {},
): Promise<WorkloadReport> {
  const { groups, calls, totalMs, dropped, warnings = [] } = await read(request, signal);
  const warning = {
    en: `There were too many different statements to keep. ${dropped} cheap groups are left out, and the counts of rare ones may be low.`,
    zh: `不同的语句过多，已略去 ${dropped} 个低耗时分组，低频语句的计数可能偏少。`,
  };
  return {
    source: request.log ?? 'performance_schema',
    calls,
    total_ms: toMicroseconds(totalMs),
    groups: groups.map((group, position) => ({
      rank: position + 1,
      fingerprint: group.fingerprint,
      sample_sql: group.sql,
      sample_damaged: group.damaged,
      database: group.database,
      databases: group.databases,
      calls: group.calls,
      total_ms: toMicroseconds(group.totalMs),
      max_ms: toMicroseconds(group.maxMs),
      share: totalMs > 0 ? group.totalMs / totalMs : group.calls / calls,
      rows_examined: group.rowsExamined,
      rows_sent: group.rowsSent,
    })),
    create_index_ddl: [],
    indexes: [],
    left_out: [],
    duplicate_indexes: [],
    unused_indexes: null,
    shard_keys: [],
    warnings: [...(dropped > 0 ? [warning] : []), ...warnings].map((each) => each[request.language ?? 'en']),
  };
}

async function read({ log, encoding, connection }: WorkloadRequest, signal?: AbortSignal): Promise<Workload> {
  if (log !== undefined) return readSlowLog(log, { encoding, signal });
  if (!connection) throw new UserError('Name a slow log, or a database whose performance_schema to read.');
  const [{ withSession }, { readDigests }] = await Promise.all([
    import('../database/session.js'),
    import('./digests.js'),
  ]);
  return withSession(connection, { signal }, readDigests);
}
