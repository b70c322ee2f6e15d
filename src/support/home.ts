import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** A path inside the folder that holds all of Shardwise's state. */
export function homePath(...parts: string[]): string {
  const home = process.env.SHARDWISE_HOME || envPaths('shardwise', { suffix: '' }).data;
  return join(resolve(home), ...parts);
}
