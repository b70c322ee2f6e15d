import type { IndexDefinition } from '../engines/engine.js';

/** Equal for two definitions of one index, whatever they are named. An expression's case counts, as it may hold literals. */
export function indexKey({ schema, table, columns, scope }: IndexDefinition): string {
  const parts = columns.map(({ name, computed, length = 0, descending = false }) => [
    computed ? name : name.toLowerCase(),
    length,
    descending,
  ]);
  return JSON.stringify([schema, table, parts, scope === 'global']);
}
