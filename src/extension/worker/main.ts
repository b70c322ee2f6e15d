import { parentPort, workerData } from 'node:worker_threads';
import { Channel } from './channel.js';
import type { Job } from './job.js';

type TaskModule = Record<string, (input: unknown, job: Job<unknown>) => unknown>;

const feature = workerData as string;
if (!parentPort) throw new Error('This file runs only as a worker thread.');

const tasks = (await import(`../${feature}/tasks.ts`)) as TaskModule;

new Channel(parentPort, async (name, input, job) => {
  const task = tasks[name];
  if (!task) throw new Error(`${feature} has no task named ${name}.`);
  return await task(input, job);
});
