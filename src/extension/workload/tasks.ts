import { describeConnection } from '../../database/settings.js';
import { findConfirmedKeys } from '../../database/shard-keys-file.js';
import { adviseWorkload } from '../../workload/advise.js';
import { rankWorkload } from '../../workload/rank.js';
import type { WorkloadReport } from '../../workload/report.js';
import type { WorkloadRequest } from '../../workload/request.js';
import type { Job } from '../worker/job.js';

const SHOWN_GROUPS = 100;

/** The whole ranking stays in this thread: it can hold many thousands of groups. */
let last: { source: string | undefined; report: WorkloadReport } | undefined;

const sourceOf = ({ log, connection }: WorkloadRequest) =>
  log ?? (connection && describeConnection(connection));

const shown = (report: WorkloadReport) => ({
  report: { ...report, groups: report.groups.slice(0, SHOWN_GROUPS) },
  groupCount: report.groups.length,
});

export async function rank(request: WorkloadRequest, { signal }: Job) {
  last = { source: sourceOf(request), report: await rankWorkload(request, { signal }) };
  return shown(last.report);
}

export async function advise(
  { request, folder }: { request: WorkloadRequest; folder?: string },
  job: Job<string>,
) {
  const ranked = last && last.source === sourceOf(request) ? last.report : await rankWorkload(request, job);
  const confirmedKeys = folder === undefined ? undefined : await findConfirmedKeys(folder);
  return shown(await adviseWorkload(ranked, { ...request, confirmedKeys }, job));
}
