import type { AnalysisAnswer } from '../../src/analysis/contracts.js';
import type { AnalysisView, Intent, State } from '../../src/extension/analysis/protocol.js';
import { type Child, fill, h } from '../shared/dom.js';
import { connect, root } from '../shared/host.js';
import { formatCount } from '../shared/language.js';
import { link } from '../shared/link.js';
import { button } from '../shared/toolkit.js';
import { rowLink, rowsTable, statisticsTable } from './tables.js';
import { text } from './text.js';
import './result.css';

const about = h('div');
const rows = h('section', { id: 'rows' });
root.append(about, rows);

const send = connect<State, Intent>(({ result, analysis, page, error }, changed) => {
  if (changed.has('result')) {
    fill(
      about,
      error && h('p', { class: 'notice bad', role: 'alert' }, error),
      result && [
        h('h1', {}, analysis?.instruction ?? text.title),
        h(
          'p',
          { class: 'muted' },
          [result.source, text.rowCount(formatCount(result.rows)), result.resultRef].join(' · '),
        ),
        result.sql && h('pre', {}, result.sql),
        analysis && (analysis.answer ? answerOf(analysis.answer) : unfinished(analysis)),
        button(text.ask, () => send({ type: 'ask' }), { appearance: analysis ? 'secondary' : 'primary' }),
        h(
          'section',
          { id: 'statistics' },
          h('h2', {}, text.statistics),
          statisticsTable(result.columns, send),
        ),
      ],
    );
  }
  if (!changed.has('page')) return;
  fill(rows, result && page && [h('h2', {}, text.rows), rowsTable(result, page, send)]);
  rows.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
});

function answerOf({ summary, batchCount, callIds, rejectedCitations, clippedRows }: AnalysisAnswer): Child {
  const parts = summary
    .split(/(#row-\d+)/)
    .map((part, at) => (at % 2 ? rowLink(part, Number(part.slice('#row-'.length)), send) : part));
  return [
    h('div', { class: 'card summary' }, parts),
    rejectedCitations > 0 && h('p', { class: 'notice warn' }, text.rejected(formatCount(rejectedCitations))),
    clippedRows > 0 && h('p', { class: 'notice warn' }, text.clipped(formatCount(clippedRows))),
    h(
      'details',
      { class: 'calls' },
      h('summary', {}, text.calls(formatCount(batchCount), formatCount(callIds.length))),
      h(
        'p',
        { class: 'row' },
        callIds.map((id, at) => link(at + 1, () => send({ type: 'openCall', id }))),
      ),
    ),
  ];
}

function unfinished({ finishedCalls, calls }: AnalysisView): Child {
  return h(
    'p',
    { class: 'notice warn row' },
    text.stopped(formatCount(finishedCalls), calls === undefined ? '?' : formatCount(calls)),
    button(text.resume, () => send({ type: 'resume' }), { appearance: 'primary' }),
  );
}
