import { Option, type Command } from 'commander';
import colors from 'picocolors';
import manifest from '../../../package.json' with { type: 'json' };
import type { CheckReport } from '../../workload/check.js';
import { checkTotals } from '../../workload/words.js';
import { addEncodingOption, addShardOptions, localeLanguage, optionalFile, repeated } from '../options.js';
import { runCommand } from '../run.js';

interface Options {
  schema?: string[];
  format: 'text' | 'json' | 'sarif';
  shards?: string;
  engine?: string;
  encoding?: string;
  json?: boolean;
}

export function define(command: Command): void {
  addEncodingOption(addShardOptions(command))
    .description('find slow patterns in SQL files and MyBatis mappers, from DDL alone; exits 1 on a finding')
    .argument('<path...>', 'files or folders, or - for standard input')
    .option(
      '--schema <path>',
      'DDL, a file or a folder; may be repeated (default: the checked files)',
      repeated,
    )
    .addOption(
      new Option('--format <format>', 'what to print').choices(['text', 'json', 'sarif']).default('text'),
    )
    .action((paths: string[], { schema = [], format, shards, engine, encoding, json }: Options) =>
      runCommand({ json: json || format !== 'text' }, async ({ signal }) => {
        const { checkFiles } = await import('../../workload/check.js');
        const { sarifOf } = await import('../../workload/sarif.js');
        const language = localeLanguage();
        const shardRules = await optionalFile(shards, encoding);
        const report = await checkFiles(
          { paths, schemaPaths: schema, shardRules, engine, encoding, language },
          signal,
        );
        return {
          json: format === 'sarif' ? sarifOf(report.findings, manifest.version) : report,
          text: () => textOf(report),
          exitCode: report.findings.length > 0 ? 1 : 0,
        };
      }),
    );
}

function textOf(report: CheckReport): string {
  const { findings, skipped, warnings } = report;
  return [
    ...warnings.map((warning) => colors.yellow(warning)),
    ...skipped.map(({ file, line, reason }) => colors.dim(`${file}:${line}: not checked: ${reason}`)),
    ...findings.map(({ file, line, column, level, message, rule }) => {
      const paint = level === 'error' ? colors.red : colors.yellow;
      return `${file}:${line}:${column}: ${paint(level)}: ${message} ${colors.dim(`[${rule}]`)}`;
    }),
    checkTotals(report),
  ].join('\n');
}
