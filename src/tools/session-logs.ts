import { resolve } from 'node:path';
import * as z from 'zod';
import { type ReportedSession, reportSessions } from '../sessions/report.js';
import { clipped, firstOf, lines, saveAnswer } from './answers.js';
import { defineTool } from './tool.js';

const LISTED = 15;

export const sessionLogs = defineTool({
  name: 'session_logs',
  title: 'Read session logs',
  description:
    "Token use in OpenCode's session logs and Shardwise's own model calls, newest first: calls, peak context and compactions per session, and findings such as stalls, compaction loops and overflows.",
  local: true,
  input: {
    store: z.string().optional().describe("A data folder, database or export. Default: this machine's logs."),
    id: z
      .string()
      .optional()
      .describe('A session or call id: that session and its sub-agents, with findings.'),
    findings: z.boolean().optional().describe('Look for findings in every session. Slower.'),
  },
  async run({ store, id, findings = id !== undefined }, { folder, signal, progress }) {
    const paths = store ? [resolve(folder, store)] : [];
    const report = await reportSessions(paths, { id, findings }, { signal, progress });
    const { sessions, skipped_rows, unreadable } = report;
    const found = sessions.flatMap(({ id: session, findings: all = [] }) =>
      all.map(({ kind, call, message }) => `${session} ${kind} at call ${call}: ${clipped(message, 200)}`),
    );
    return {
      text: lines(
        `Sessions: ${sessions.length}.`,
        ...firstOf(sessions.map(sessionLine), LISTED),
        findings && `Findings: ${found.length}.`,
        ...firstOf(found, LISTED),
        skipped_rows > 0 && `Damaged rows skipped: ${skipped_rows}.`,
        ...unreadable,
      ),
      artifact: await saveAnswer('sessions', report),
    };
  },
});

function sessionLine(session: ReportedSession): string {
  const { id, parent_id, agent, title, api_calls, peak_context_total, sum_effective, output, compactions } =
    session;
  const figures = Object.entries({
    agent,
    api_calls,
    peak_context_total,
    sum_effective,
    output,
    compactions,
  });
  const described = figures.map(([name, value]) => `${name}=${value}`).join(' ');
  return `${parent_id ? '  ' : ''}${id} ${JSON.stringify(clipped(title, 60))} ${described}`;
}
