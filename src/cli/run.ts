import { CommanderError } from 'commander';
import { messageOf, OptionError } from '../support/errors.js';

export interface Invocation {
  readonly json: boolean;
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  readonly progress: (message: string) => void;
  /** Prints a finished part of the text ahead of the outcome. */
  readonly print: (text: string) => void;
}

export interface Outcome {
  /** What `--json` prints. */
  readonly json: object;
  readonly text: () => string;
  /** 0 is done, 1 is a finding, 2 is an error. */
  readonly exitCode?: 0 | 1 | 2;
}

/** Runs a command's work and prints its outcome in the form that the user asked for. */
export async function runCommand(
  options: { json?: boolean },
  work: (invocation: Invocation) => Promise<Outcome>,
): Promise<void> {
  const json = options.json === true;
  const progress = (message: string) => void process.stderr.write(`${printable(message)}\n`);

  const outcome = await work({ json, signal: interruption(), progress, print });
  process.exitCode = outcome.exitCode ?? 0;
  if (json) process.stdout.write(`${JSON.stringify(outcome.json)}\n`);
  else print(outcome.text());
}

function print(text: string): void {
  if (text) process.stdout.write(`${printable(text)}\n`);
}

/** Aborted by Ctrl-C, by a request to end, or when the terminal closes, so that the run can clean up. */
export function interruption(): AbortSignal {
  const cancel = new AbortController();
  const stop = () => cancel.abort(new Error('Cancelled.'));
  // The listeners stay: the lock library ends the process at once when it finds itself the only one.
  for (const name of ['SIGINT', 'SIGTERM'])
    process.on(name, () => (cancel.signal.aborted ? process.exit(2) : stop()));
  process.on('SIGHUP', stop);
  return cancel.signal;
}

export function reportFailure(error: unknown): void {
  process.exitCode = 2;
  // A URL in the wrong place is quoted back as an unknown option or a missing file.
  const message = withoutUrlPassword(failureText(error));
  if (process.argv.includes('--json')) process.stdout.write(`${JSON.stringify({ error: message })}\n`);
  process.stderr.write(`shardwise: ${printable(message)}\n`);
}

function failureText(error: unknown): string {
  if (error instanceof CommanderError)
    return error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
  const fixable = [error, (error as Error | undefined)?.cause].find((each) => each instanceof OptionError);
  return fixable ? `${messageOf(error)} See ${fixable.flags}.` : messageOf(error);
}

const withoutUrlPassword = (text: string) => text.replace(/(:\/\/[^:/@\s]*:)(?!PASSWORD@)\S*@/g, '$1***@');

/** Users' text must not steer the terminal: of the control codes only colours, tabs and line ends pass. */
function printable(text: string): string {
  return text.replace(/(?![\t\n]|\r\n|.\[\d{1,2}m)\p{Cc}/gu, '\uFFFD');
}
