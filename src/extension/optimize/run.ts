import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Progress } from '../../optimizer/request.js';
import type { Case } from './case.js';

export function failureOf(message = ''): Case['status'] {
  return message.startsWith('manual_intervention') ? 'manual_intervention' : 'failed';
}

/** The cases that the inspector shows together: one statement's, or a file's. */
export class Run {
  readonly id = randomUUID();
  readonly cancel = new AbortController();
  private readonly changed = new vscode.EventEmitter<number>();
  /** Gives the position of the case that changed. */
  readonly onChanged = this.changed.event;

  /** `evidence` is what the user pasted. A plan can hold row values, so it is kept only in memory. */
  constructor(
    readonly cases: Case[],
    readonly evidence?: string,
  ) {}

  change(position: number, change: Partial<Case>): void {
    this.cases[position] = { ...this.cases[position]!, ...change };
    this.changed.fire(position);
  }

  record(event: Progress): void {
    if (event.kind === 'report') {
      const { report } = event;
      const status = !report.final ? 'running' : report.failed ? failureOf(report.reason) : 'completed';
      return this.change(event.statement, { report, id: report.case_id, status });
    }
    const { steps, report } = this.cases[event.statement]!;
    const { step, round, message } = event;
    this.change(event.statement, {
      steps: [...steps, { step, round, message, at: Date.now() }],
      ...(!report?.final && { status: 'running' }),
    });
  }

  /** Marks the cases that did not finish. */
  end(ending: Pick<Case, 'status' | 'error'>): void {
    for (const [position, { status }] of this.cases.entries()) {
      if (status === 'waiting' || status === 'running') this.change(position, ending);
    }
  }
}
