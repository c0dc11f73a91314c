// Tasks as rows, for the dashboard and for reports. A `link` function turns a task's id into what stands for it.

import { Badge, Card, Choice, useKeptFocus } from '../parts/basics.js';
import { duration, number, STATES } from '../parts/format.js';
import { html } from '../preact.js';

const MOST_NODES_NAMED = 3;
const BY_URGENCY = ['failed', 'suspended', 'running', 'waiting', 'cancelled', 'skipped', 'done'];

function nodesOf(task) {
  const nodes = [...new Set(task.nodes)];
  const more = nodes.length - MOST_NODES_NAMED;
  return nodes.slice(0, MOST_NODES_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export const taskColumns = (link) => [
  { title: 'Task', order: 'id', value: (task) => task.id, cell: (task) => link(task.id), style: 'name' },
  {
    title: 'State',
    order: 'state',
    value: (task) => BY_URGENCY.indexOf(task.state),
    cell: (task) => html`<${Badge} state=${task.state} />`,
  },
  { title: 'Node', order: 'node', value: nodesOf, cell: nodesOf },
  {
    title: 'Time',
    order: 'time',
    value: (task) => task.seconds ?? -1,
    cell: (task) => (typeof task.seconds === 'number' ? duration(task.seconds) : ''),
    style: 'number',
  },
  {
    title: 'Attempts',
    order: 'attempts',
    value: (task) => task.attempts,
    cell: (task) => task.attempts,
    style: 'number',
  },
  { title: 'Reason', cell: (task) => task.reason, style: 'soft prose' },
];

/** A chosen state stays on offer when its last task leaves it, so that the choice can be seen and undone. */
export const StateChoices = ({ job, states, onChange }) => html`
  <span class="line end" role="group" aria-label="State">
    <${Choice} chosen=${states.length === 0} onClick=${() => onChange([])}>All<//>
    ${STATES.filter((state) => job.counts[state] > 0 || states.includes(state)).map(
      (state) => html`
      <${Choice} key=${state} chosen=${states.includes(state)} onClick=${() => onChange([state])}>
        ${number(job.counts[state])} ${state}
      <//>`,
    )}
  </span>`;

/** The first few of `total` tasks, each with its reason. */
export function Reasons({ title, rows, total, link }) {
  useKeptFocus();
  if (rows.length === 0) return null;
  return html`
    <${Card} title=${title}>
      ${rows.map((task) => html`<p key=${task.id}><b>${link(task.id)}</b> <${Badge} state=${task.state} /> ${task.reason}</p>`)}
      ${total > rows.length && html`<p class="soft">And ${number(total - rows.length)} more, in the list below.</p>`}
    <//>`;
}
