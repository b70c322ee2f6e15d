import { relative } from 'node:path';
import * as z from 'zod';
import { checkFiles } from '../workload/check.js';
import { checkTotals } from '../workload/words.js';
import { clipped, firstOf, lines, saveAnswer } from './answers.js';
import { permittedPaths } from './sql-input.js';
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
  async run({ paths, schema = [] }, { folder, language, engine, signal }) {
    const permitted = (names: readonly string[]) => permittedPaths(names, folder, ['.sql', '.ddl', '.xml']);
    const request = { paths: await permitted(paths), schemaPaths: await permitted(schema), language, engine };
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
