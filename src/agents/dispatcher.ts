import { askJson } from '../models/ask-json.js';
import { logCalls } from '../models/call-log.js';
import { ModelError, type Failure, type Model } from '../models/model.js';
import type { AdvisorRecord, Brief } from './contracts.js';
import { requestFor, type Task } from './sub-agent.js';

/** After one of these the next call would fail too, or wait as long again. */
const HALTING: readonly Failure[] = ['stalled', 'unreachable', 'unauthorized', 'rate_limited'];
/** Kept by model, so that it holds for every statement of a run. The user's next run opens a new model. */
const halted = new WeakMap<Model, ModelError>();

export interface DispatchOptions {
  /** Where the calls are logged: `<case>/calls`. */
  readonly folder: string;
  readonly title: string;
  readonly signal?: AbortSignal;
}

/** Sends one case's tasks, and keeps how they failed. */
export class Dispatcher {
  readonly record: AdvisorRecord = { failures: [], refused: [] };
  readonly #logged: Model;

  constructor(
    private readonly model: Model,
    private readonly options: DispatchOptions,
  ) {
    this.#logged = logCalls(model, { folder: options.folder, title: options.title, agent: 'optimizer' });
  }

  /** Undefined when the call failed. */
  async ask<Reply>(task: Task<Reply>, brief: Brief): Promise<Reply | undefined> {
    const source = { agent: task.agent.name, round: brief.round };
    const halt = halted.get(this.model);
    if (halt) {
      const message = `Not called, after an earlier failure: ${halt.message}`;
      if (!this.record.failures.some(({ kind }) => kind === halt.kind))
        this.fail({ ...source, kind: halt.kind, message });
      return undefined;
    }

    const checked = task.schema.superRefine((reply, context) => {
      const reason = [...new Set(task.problems?.(reply))].join(' ');
      if (!reason) return;
      context.addIssue({ code: 'custom', message: reason });
      if (task.proposal) this.#refuse({ ...source, ...task.proposal(reply), reason });
    });
    try {
      const request = { ...requestFor(task, brief, this.model), signal: this.options.signal };
      return (await askJson(this.#logged, request, checked)).value;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (HALTING.includes(error.kind)) halted.set(this.model, error);
      this.fail({ ...source, kind: error.kind, message: error.message });
      return undefined;
    }
  }

  fail(failure: AdvisorRecord['failures'][number]): void {
    this.record.failures.push(failure);
  }

  #refuse(proposal: AdvisorRecord['refused'][number]): void {
    const { refused } = this.record;
    if (!refused.some((each) => JSON.stringify(each) === JSON.stringify(proposal))) refused.push(proposal);
  }
}
