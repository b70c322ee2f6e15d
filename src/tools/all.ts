import { UserError } from '../support/errors.js';
import { analyzeWorkload } from './analyze-workload.js';
import { checkSql } from './check-sql.js';
import { investigateSource } from './investigate-source.js';
import { matchRules } from './match-rules.js';
import { optimizeSql } from './optimize-sql.js';
import { analyzeQueryResult, readQueryResult, runReadOnlyQuery } from './query-results.js';
import { sessionLogs } from './session-logs.js';
import type { Tool } from './tool.js';
import { verifySql } from './verify-sql.js';

/** The MCP server and VS Code both offer this list. */
export const TOOLS: readonly Tool[] = [
  optimizeSql,
  verifySql,
  matchRules,
  analyzeWorkload,
  checkSql,
  sessionLogs,
  investigateSource,
  runReadOnlyQuery,
  readQueryResult,
  analyzeQueryResult,
];

export function toolNamed(name: string): Tool {
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) throw new UserError(`There is no tool ${JSON.stringify(name)}.`);
  return tool;
}
