import { relative, resolve } from 'node:path';
import * as z from 'zod';
import { UserError } from '../support/errors.js';
import { checkFiles } from '../workload/check.js';
import { isFolder } from '../workload/project-files.js';
import { checkTotals } from '../workload/words.js';
import { clipped, firstOf, lines, saveAnswer } from './answers.js';
import { defineTool } from './tool.js';

const LISTED = 20;

export const checkSql = defineTool({
  name: 'check_sql',
  title: 'Check SQL files',
  description:
    'Find slow patterns, missing indexes and unknown names in many SQL files and MyBatis mappers, from DDL alone.',
  local: true,
  input: {
    paths: z.array(z.string()).min(1).describe('Files or folders.'),
    schema: z.array(z.string()).optional().describe('Files or folders of DDL. Default: those in paths.'),
  },
  async run({ paths, schema = [] }, { folder, language, signal }) {
    const permitted = (names: readonly string[]) => Promise.all(names.map((name) => sqlPath(folder, name)));
    const request = { paths: await permitted(paths), schemaPaths: await permitted(schema), language };
    const report = await checkFiles(request, signal);
    const place = ({ file, line }: { file: string; line: number }) => `${relative(folder, file)}:${line}`;
    const findings = report.findings.map(
      (each) => `${place(each)} [${each.rule}] ${clipped(each.message, 300)}`,
    );
    const skipped = report.skipped.map((each) => `${place(each)} not checked: ${clipped(each.reason, 200)}`);
    return {
      text: lines(
        checkTotals(report),
        ...firstOf(findings, LISTED),
        report.findings.some(({ fixed_sql }) => fixed_sql) &&
          'The full answer has the rewrites, in fixed_sql.',
        ...firstOf(skipped, 3),
        ...firstOf(report.warnings, 3),
      ),
      artifact: await saveAnswer('check', report),
      data: { findings: report.findings.length },
    };
  },
});

/** Findings quote their input, so this must not become a way to read any file. */
async function sqlPath(folder: string, name: string): Promise<string> {
  const path = resolve(folder, name);
  if (/\.(sql|ddl|xml)$/i.test(name) || (await isFolder(path))) return path;
  throw new UserError(`Cannot read ${name}: it is no folder, and its name must end in .sql, .ddl or .xml.`);
}
