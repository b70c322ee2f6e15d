import { describe, expect, it, vi } from 'vitest';
import { DML_SKILL, INDEX_SKILL, type Routing, type UnderReview } from '../../src/agents/contracts.js';
import { briefFor, REWRITE, scriptedAdvisors, SQL } from './briefs.js';

const rewrite = (sql = REWRITE, optimization_strategy = 'A range.') => ({
  json: { dml_candidate_sql: sql, optimization_strategy },
});
const INDEX = 'CREATE INDEX llm_idx_a ON orders (status)';

describe('the rewrite advisor', () => {
  it('reads a reply in a fence after thinking, with prose in any form', async () => {
    const json = {
      dml_candidate_sql: REWRITE,
      risk_assessment: { level: 'low', notes: ['None.'] },
      missing_context: 'rows',
    };
    const { advisors } = await scriptedAdvisors([
      `<think>{"a": 1}</think>\`\`\`json\n${JSON.stringify(json)}\n\`\`\``,
    ]);
    expect(await advisors.rewrite(briefFor())).toMatchObject({
      dml_candidate_sql: REWRITE,
      risk_assessment: 'level: low; notes: None.',
      missing_context: [],
    });
    expect(advisors.record()).toMatchObject({ failures: [], refused: [] });
  });

  it('counts a change of layout as no change', async () => {
    const { advisors } = await scriptedAdvisors([rewrite(`${SQL.replace(' FROM', '\nFROM')};`)]);
    expect((await advisors.rewrite(briefFor()))?.dml_candidate_sql).toBe(SQL);
  });

  it.each([
    [`${REWRITE}; DROP TABLE orders`, 'A range.', /more than one statement/],
    ['DROP TABLE orders', 'A range.', /expected SELECT, UPDATE/],
    [REWRITE, 'Applies MAGIC_SPEEDUP.', /MAGIC_SPEEDUP is not a RULE_ID/],
    [REWRITE, 'By R-99.', /R-99 is not a RULE_ID/],
    [REWRITE, 'Uses rule `magic-speedup`.', /magic-speedup is not a RULE_ID/],
  ])('refuses %s (%s) after one repair, and keeps it with the reason', async (sql, strategy, reason) => {
    const { advisors, requests } = await scriptedAdvisors([rewrite(sql, strategy)]);
    expect(await advisors.rewrite(briefFor())).toBeUndefined();
    expect(requests).toHaveLength(2);
    expect(requests[1].prompt).toMatch(reason);
    expect(advisors.record()).toMatchObject({
      refused: [{ sql, reason: expect.stringMatching(reason) }],
      failures: [{ kind: 'invalid_reply' }],
    });
  });

  it('takes the repaired reply', async () => {
    const { advisors } = await scriptedAdvisors([
      rewrite(REWRITE, 'MADE_UP_RULE'),
      rewrite(REWRITE, 'DATE_TO_RANGE'),
    ]);
    expect((await advisors.rewrite(briefFor()))?.optimization_strategy).toBe('DATE_TO_RANGE');
    expect(advisors.record()).toMatchObject({ failures: [] });
  });

  it("does not mistake SQL's own words for rule ids", async () => {
    const strategy =
      'No DATE_FORMAT, ROW_NUMBER or STRAIGHT_JOIN on CREATED_AT; LEAST_OF() is a rule-based, B-tree fix.';
    const { advisors } = await scriptedAdvisors([rewrite(REWRITE, strategy)]);
    expect(await advisors.rewrite(briefFor())).toBeDefined();
  });
});

describe('the index advisor', () => {
  it.each([
    ['DROP INDEX idx_orders_no ON orders', /DROP/],
    [`${INDEX}; DELETE FROM orders`, /more than one statement/],
    [`${INDEX} /*!; DROP TABLE orders */`, /DROP/],
    ['CREATE UNIQUE INDEX llm_idx_a ON orders (status)', /plain CREATE INDEX/],
    ['ALTER TABLE orders ADD INDEX llm_idx_a (status)', /plain CREATE INDEX/],
    ['CREATE INDEX mine ON orders (status)', /llm_idx_/],
  ])('refuses %s', async (ddl, reason) => {
    const { advisors } = await scriptedAdvisors([{ json: { create_index_ddl: [ddl] } }]);
    expect(await advisors.index(briefFor())).toBeUndefined();
    expect(advisors.record().refused).toMatchObject([
      { create_index_ddl: [ddl], reason: expect.stringMatching(reason) },
    ]);
  });

  it('takes quoted names and a closing semicolon', async () => {
    const create_index_ddl = ['create index `llm_idx_a` on orders (`drop`);'];
    const { advisors } = await scriptedAdvisors([{ json: { create_index_ddl } }]);
    expect(await advisors.index(briefFor())).toMatchObject({ create_index_ddl });
  });
});

describe('rule match, routing and review', () => {
  const guarded = [
    { id: 'HOLDS', text: '## HOLDS', holds: true },
    { id: 'FAILS', text: '## FAILS', holds: false },
  ];
  const routing = (dml: boolean, index: boolean, reason = 'Built in.'): Routing => ({
    skills: [],
    needs_dml_rewrite: dml,
    needs_index_evidence: index,
    reason,
    missing_context: [],
  });
  const candidate = (changes: Partial<UnderReview>): UnderReview => ({
    original: SQL,
    sql: REWRITE,
    create_index_ddl: [],
    verdict: 'below_threshold',
    byRule: false,
    ...changes,
  });

  it.each([
    [false, 0],
    [true, 3],
  ])('with always=%s, %i are called where they can change nothing', async (always, calls) => {
    const json = { matched_rule_ids: [], ...routing(true, true), verdict: 'approved' };
    const { advisors, requests } = await scriptedAdvisors([{ json }], { always });
    await advisors.matchRules(briefFor(), guarded);
    await advisors.route(briefFor(), routing(true, true));
    await advisors.review(briefFor(), candidate({ byRule: true }));
    expect(requests).toHaveLength(calls);
  });

  it("lets the model decide the user's rules, and not overrule a guard", async () => {
    const mine = ['MINE_1', 'MINE_2'].map((id) => ({ id, text: `## ${id}` }));
    const replies = [['FAILS'], ['MINE_2']].map((matched_rule_ids) => ({ json: { matched_rule_ids } }));
    const { advisors, requests } = await scriptedAdvisors(replies);
    expect(await advisors.matchRules(briefFor(), [...guarded, ...mine])).toEqual({
      matched_rule_ids: ['HOLDS', 'MINE_2'],
    });
    expect(requests[1].prompt).toContain('FAILS is not a RULE_ID that was offered');
  });

  it('lets routing add an advisor and never drop one, for a reason that quotes the evidence', async () => {
    const replies = ['A hunch.', 'The plan has a Shuffle.'].map((reason) => ({
      json: routing(false, true, reason),
    }));
    const { advisors } = await scriptedAdvisors(replies);
    const brief = briefFor(SQL, { distributed: { ...briefFor().distributed, operators: ['Shuffle'] } });
    expect(await advisors.route(brief, routing(true, false))).toMatchObject({
      skills: [DML_SKILL, INDEX_SKILL],
      reason: 'Built in. The plan has a Shuffle.',
    });
  });

  it.each([
    ['approved', 'below_threshold'],
    ['functional_risk', 'functional_risk'],
  ])('turns a review of %s on below_threshold into %s', async (verdict, final) => {
    const { advisors } = await scriptedAdvisors([{ json: { verdict, reasons: 'Because.' } }]);
    expect(await advisors.review(briefFor(), candidate({}))).toEqual({
      verdict: final,
      reasons: ['Because.'],
    });
  });
});

describe('failures', () => {
  it('never dispatches again after a stall, not even for the next statement', async () => {
    const { advisors, forCase, requests } = await scriptedAdvisors([{ text: '{', fault: 'drop' }]);
    const next = forCase();
    for (const each of [advisors, advisors, next]) expect(await each.rewrite(briefFor())).toBeUndefined();
    expect(requests).toHaveLength(1);
    for (const each of [advisors, next]) expect(each.record().failures).toMatchObject([{ kind: 'stalled' }]);
  });

  it('refuses a statement that the context cannot hold, and sends nothing', async () => {
    const { advisors, requests } = await scriptedAdvisors([rewrite()], { context_tokens: 4096 });
    const sql = `SELECT id FROM orders WHERE id IN (${Array.from({ length: 2000 }, (_, id) => id)})`;
    expect(await advisors.rewrite(briefFor(sql))).toBeUndefined();
    expect(advisors.record().failures).toMatchObject([
      { kind: 'overflow', message: expect.stringContaining('Nothing was sent') },
    ]);
    expect(requests).toEqual([]);
    expect(await advisors.rewrite(briefFor())).toBeDefined();
  });

  it('passes a cancel on to the provider', async () => {
    const cancel = new AbortController();
    const { advisors, requests } = await scriptedAdvisors([{ text: '{', fault: 'hang' }], {
      signal: cancel.signal,
    });
    const call = advisors.index(briefFor());
    await vi.waitUntil(() => requests.length, 60_000);
    cancel.abort(new Error('Cancelled.'));
    await expect(call).rejects.toThrow('Cancelled.');
    await requests[0].closed;
  });
});
