// A job's Gantt chart with its legend, for the dashboard and for reports.

import { Card, Key, useWidth } from '../parts/basics.js';
import { duration } from '../parts/format.js';
import { html, useMemo } from '../preact.js';
import { Gantt } from './gantt.js';

const BAR_STATES = ['done', 'running', 'failed', 'unfit', 'lost', 'stopped', 'saved'];

function Legend({ chart }) {
  const has = (test) => chart.bars.some(test);
  return html`
    ${BAR_STATES.filter((state) => has((bar) => bar.state === state)).map((state) => html`<${Key} key=${state} state=${state} />`)}
    ${(chart.moves.length > 0 || has((bar) => bar.state === 'moved')) && html`<${Key} state="moved" />`}
    ${has((bar) => bar.pauses.length > 0) && html`<${Key} state="suspended" />`}
    ${has((bar) => bar.critical) && html`<${Key} state="critical">critical path ${duration(chart.bound.criticalPath)}<//>`}
    ${chart.planned.length > 0 && html`<${Key} state="planned" />`}
    ${chart.retries.length > 0 && html`<${Key} state="retried" />`}`;
}

/** What a click on a row does, for the keyboard. */
function NodeChoice({ rows, narrowed, onNarrow }) {
  const choose = (event) => onNarrow(rows[event.target.value] ?? null);
  return html`
    <select aria-label="Nodes shown" value=${narrowed ? 'narrowed' : 'all'} onChange=${choose}>
      <option value="all">All nodes</option>
      ${narrowed && html`<option value="narrowed">${narrowed.name}</option>`}
      ${rows.map((row, index) => html`<option value=${index}>${row.name}</option>`)}
    </select>`;
}

/** A report has neither `onOpen`, for a click on a bar, nor `onNarrow`, for one on a row of several nodes. */
export function Timeline({ chart, narrowed, onNarrow, onOpen }) {
  const [frame, width] = useWidth();
  const summed = chart.rows.filter((row) => row.busy.length > 0);
  // Thousands of bars need not be compared again because a dialog has opened.
  const drawing = useMemo(() => html`<${Gantt} ...${{ chart, width, onNarrow, onOpen }} />`, [chart, width]);
  const beside = html`
    ${summed.length > 0 ? html`<span class="soft">Stronger colour is busier.</span>` : html`<${Legend} chart=${chart} />`}
    ${onNarrow && (narrowed || summed.length > 0) && html`<${NodeChoice} rows=${summed} ...${{ narrowed, onNarrow }} />`}`;
  return html`
    <${Card} title="Timeline" beside=${beside}>
      <div ref=${frame}>${chart.rows.length > 0 ? width > 0 && drawing : html`<p class="soft">${chart.bound.sentence}</p>`}</div>
    <//>`;
}
