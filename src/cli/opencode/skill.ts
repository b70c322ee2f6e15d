export const SKILL_FIELDS = {
  name: 'sql-distributed',
  description:
    'Make a slow SQL statement faster on MySQL or sharded MySQL (TDSQL, Spider, PolarDB-X, Vitess), or check that two statements give the same results.',
};

export const SKILL_BODY = `Shardwise runs the whole workflow in code. Call its tool once, and report what it says.

1. Call the \`shardwise\` server's \`optimize_sql\` tool with the statement or its file, and the paths of any schema files. Do not collect DDL or plans yourself.
2. Report the verdict, the SQL, the index DDL and the risks from the summary. Do not read the artifact unless the user asks for detail.
3. If \`missing_context\` names a shard key, ask the user for it. Never guess one.
4. If the tool fails or stalls, say so and stop. Do not call it again unless the user asks.

Never run the DDL or the SQL yourself. \`unmeasured\` means that nothing was timed: claim no gain.

The \`sql-dis-*\` sub-agents give a second opinion when the user asks for one. They have no tools, so put the statement, DDL, shard keys and plan in the task. Their SQL is only a proposal: pass it to the \`verify_sql\` tool before you show it.`;
