import { DML_ADVISOR } from './dml-advisor.js';
import { INDEX_ADVISOR } from './index-advisor.js';
import { REVIEW } from './review.js';
import { RULE_MATCH } from './rule-match.js';
import { SKILL_ANALYSIS } from './skill-analysis.js';

/** In the order in which they run. */
export const SUB_AGENTS = [RULE_MATCH, SKILL_ANALYSIS, DML_ADVISOR, INDEX_ADVISOR, REVIEW];
