import type { IndexDefinition } from '../engines/engine.js';
import { precheckIndex } from '../gate/precheck-index.js';
import type { IndexReport } from '../optimizer/candidate.js';
import type { Member } from './members.js';

/** The indexes that some statement asked for, each once. */
export interface Pool {
  readonly reports: Map<IndexDefinition, IndexReport>;
  /** Each index alone, the narrowest first, and then each statement's own set. */
  readonly moves: readonly (readonly IndexDefinition[])[];
  readonly askedBy: ReadonlyMap<Member, readonly IndexDefinition[]>;
  /** Why the server would not build one. */
  readonly refused: Map<IndexDefinition, string>;
  /** Not to be built without a person's look, as when the shard key is unknown. */
  readonly adviceOnly: readonly IndexReport[];
}

export function poolOf(members: readonly Member[]): Pool {
  const byDdl = new Map<string, IndexDefinition>();
  const reports = new Map<IndexDefinition, IndexReport>();
  const adviceOnly = new Map<string, IndexReport>();
  const sets = members.map(({ facts, report }) =>
    (report?.indexes ?? []).flatMap((advised) => {
      if (advised.status === 'withdrawn') return [];
      const reading = precheckIndex(facts, advised.ddl);
      if (advised.status === 'advice' || 'refusal' in reading) {
        const reason = advised.reason ?? ('refusal' in reading ? reading.refusal.en : undefined);
        adviceOnly.set(advised.ddl, { ...advised, reason });
        return [];
      }
      if (!byDdl.has(advised.ddl)) {
        byDdl.set(advised.ddl, reading.index);
        reports.set(reading.index, advised);
      }
      return byDdl.get(advised.ddl)!;
    }),
  );
  const singles = [...reports.keys()]
    .sort((a, b) => a.columns.length - b.columns.length)
    .map((index) => [index]);
  const moves = [...singles, ...sets.filter((set) => set.length > 1)];
  const askedBy = new Map(members.map((member, at) => [member, sets[at]!]));
  return { reports, moves, askedBy, refused: new Map(), adviceOnly: [...adviceOnly.values()] };
}
