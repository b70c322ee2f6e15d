/** A trial index never has the name that is advised, so no clean-up can drop an index that the user made. */
export function trialIndexName(journalId: string, position: number): string {
  return `llm_idx_trial_${journalId}_${position}`;
}

/** A trial index in the output of SHOW CREATE TABLE, with the comma before it. */
export const TRIAL_INDEX_LINE = /,\n +KEY [`"]llm_idx_trial_\w+[`"] .*?(?=,?\n)/g;
