import type { Intent, State } from '../../src/extension/investigator/protocol.js';
import type { Artifact } from '../../src/investigator/artifact.js';
import { holds, parseCitation } from '../../src/investigator/citation.js';
import type { Section } from '../../src/investigator/outline.js';
import type { Role } from '../../src/investigator/syntax.js';
import { fill, h } from '../shared/dom.js';
import { connect, root } from '../shared/host.js';
import { formatCount, localize } from '../shared/language.js';
import { link } from '../shared/link.js';
import { badge, button } from '../shared/toolkit.js';
import './investigation.css';

/** With no model, this many of a term's excerpts show their code from the start. */
const OPEN_EXCERPTS = 4;

const text = localize({
  askAgain: { en: 'Ask again…', zh: '再次提问…' },
  calls: { en: 'Model calls', zh: '模型调用' },
  searched: {
    en: (lines: string) => `${lines} lines searched`,
    zh: (lines: string) => `已搜索 ${lines} 行`,
  },
  definition: { en: 'definition', zh: '定义' },
  default: { en: 'default', zh: '默认值' },
  condition: { en: 'condition', zh: '条件' },
  message: { en: 'message', zh: '消息' },
  use: { en: 'use', zh: '使用' },
  caller: { en: 'caller', zh: '调用方' },
  comment: { en: 'comment', zh: '注释' },
});

const send = connect<State, Intent>(({ artifact, sections }) =>
  fill(root, artifact && [heading(artifact), sections.map((each) => section(each, artifact))]),
);

function heading({ question, code_context, call_ids, stages }: Artifact): HTMLElement {
  const times = stages.map(({ name, ms }) => `${name} ${formatCount(ms)} ms`);
  const facts = [code_context.context_id, text.searched(formatCount(code_context.lines_searched)), ...times];
  return h(
    'header',
    {},
    h('h1', {}, question),
    h('p', { class: 'muted' }, facts.join(' · ')),
    h(
      'div',
      { class: 'row' },
      button(text.askAgain, () => send({ type: 'askAgain' })),
      call_ids.length > 0 && button(text.calls, () => send({ type: 'openCalls' })),
      button('JSON', () => send({ type: 'openArtifact' })),
    ),
  );
}

function section({ title, items }: Section, artifact: Artifact): HTMLElement {
  return h(
    'section',
    {},
    h('h2', {}, title),
    items.map(({ statement, evidence }) => [
      h('p', {}, statement),
      evidence.map((citation, rank) =>
        cited(citation, artifact, artifact.evidence_only && rank < OPEN_EXCERPTS),
      ),
    ]),
  );
}

/** A citation as a link, above the lines that it names. */
function cited(citation: string, { excerpts }: Artifact, open: boolean): HTMLElement {
  const range = parseCitation(citation)!;
  const lines = excerpts
    .flatMap(({ citation: own, code, role, within }) => {
      const { path, start } = parseCitation(own)!;
      return code.split('\n').map((line, at) => ({ path, number: start + at, line, role, within }));
    })
    .filter(({ path, number }) => holds([range], { path, start: number, end: number }));
  const shown = [...new Map(lines.map(({ number, line }) => [number, line]))].sort(([a], [b]) => a - b);
  const role: Role | undefined = lines[0]?.role;
  return h(
    'details',
    { class: 'citation', open },
    h(
      'summary',
      {},
      link(citation, () => send({ type: 'openCitation', citation })),
      role && badge(text[role]),
      h('span', { class: 'muted' }, lines[0]?.within),
    ),
    h(
      'pre',
      { class: 'scroll' },
      shown.map(([number, line]) => h('div', { 'data-line': number }, line)),
    ),
  );
}
