import type { Advisors } from '../agents/contracts.js';
import type { ConfirmedKeys } from '../catalog/shard-confirmations.js';
import type { ConnectionSettings } from '../database/settings.js';
import type { Baseline } from '../gate/measurements.js';
import type { ModelConfig } from '../models/config.js';
import type { ScriptStatement } from '../sql/script.js';
import type { Language } from '../support/language.js';
import type { Report } from './report.js';
import type { Settings } from './settings.js';
import type { TableContext } from './table-context.js';

/** What `splitScript` gives will do. */
export interface StatementInput extends Pick<
  ScriptStatement,
  'text' | 'line' | 'database' | 'sqlMode' | 'timeZone' | 'variables'
> {
  /** Sample values for its placeholders, by name or by position from 1. They are used only to run it. */
  readonly params?: Readonly<Record<string, string>>;
}

export interface NamedText {
  /** For messages: usually the file's name. */
  readonly name: string;
  readonly text: string;
}

/** Plain data, so that it can cross to a worker. It may hold a password and a key: never store it. */
export interface OptimizeRequest {
  readonly statements: readonly StatementInput[];
  /** The file that they come from, for the case history. */
  readonly source?: string;
  readonly language?: Language;
  readonly settings?: Partial<Settings>;

  /** Texts that hold DDL. Include the statements' own file. With a connection, the server's DDL is used. */
  readonly schemas?: readonly NamedText[];
  readonly connection?: ConnectionSettings;
  /** Measure indexes on a throw-away local server with synthetic rows. */
  readonly twin?: boolean;
  /** The path of `mysqld`, for the twin. */
  readonly serverProgram?: string;
  readonly engine?: string;
  readonly budgetSeconds?: number;

  /** The output of EXPLAIN, copied from a client. */
  readonly pastedPlan?: string;
  /** A Vitess VSchema, or ShardingSphere's rules. */
  readonly shardRules?: NamedText;
  readonly confirmedKeys?: ConfirmedKeys;
  /** Evidence from an earlier case, used in place of a server's. */
  readonly tableContext?: TableContext;
  readonly baseline?: Baseline;

  /** The ids of the conditional rules whose assumptions the user accepts. */
  readonly accepted?: readonly string[];
  /** The user's own rewrites, which pass the same gate as any other. */
  readonly proposals?: readonly string[];
  /** The user's own rules, in Markdown. */
  readonly libraries?: readonly NamedText[];
  readonly model?: ModelConfig;
  /** The id of an unfinished case, to go on from its evidence and its last whole round. */
  readonly resume?: string;
}

export const STEPS = [
  'settings',
  'environment',
  'case_folder',
  'baseline',
  'table_context',
  'rule_match',
  'routing',
  'advise',
  'precheck',
  'execute',
  'review',
  'next_round',
  'report',
] as const;
export type Step = (typeof STEPS)[number];

/** `statement` is a position in the request's `statements`. */
export type Progress = { readonly statement: number } & (
  | {
      readonly kind: 'step';
      readonly step: Step;
      readonly round: number;
      readonly message: string;
      readonly caseId: string;
    }
  /** The first comes before any timing, and the last has `final` set. Each replaces the one before. */
  | { readonly kind: 'report'; readonly report: Report }
);

export interface OptimizeHost {
  /** Aborting kills the running query. `optimize` cleans up, then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (event: Progress) => void;
  /** Sends only each statement's final report, which saves the work of making the others. */
  readonly stepsOnly?: boolean;
  /** Sub-agents to use in place of those of the request's model. `folder` is for their call log. */
  readonly advisors?: (folder: string) => Advisors;
  /** Asked between rounds in interactive mode, with the report so far. */
  readonly shouldContinue?: (report: Report) => Promise<boolean>;
}
