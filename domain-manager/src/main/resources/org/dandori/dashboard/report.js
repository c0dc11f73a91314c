// A report is the job's page, standing still.

import { Bound, JobHeading } from './job/summary.js';
import { Reasons, StateChoices, taskColumns } from './job/task-rows.js';
import { Timeline } from './job/timeline.js';
import { Card } from './parts/basics.js';
import { date, jobTitle, number } from './parts/format.js';
import { LocalTable } from './parts/table.js';
import { html, render, useMemo, useState } from './preact.js';

const MOST_FAILURES = 10;

const asText = (id) => id;

function Report({ chart, tasks }) {
  const job = chart.summary;
  const [states, setStates] = useState([]);
  const rows = useMemo(() => tasks.rows.filter((task) => states.length === 0 || states.includes(task.state)), [states]);
  const failures = tasks.rows.filter((task) => task.state === 'failed').slice(0, MOST_FAILURES);
  return html`
    <div>
      <${JobHeading} chart=${chart}><span class="soft">Report of ${date(chart.now)}</span><//>
      <${Reasons} title="What went wrong" rows=${failures} total=${job.counts.failed} link=${asText} />
      <${Timeline} chart=${chart} />
      <${Bound} bound=${chart.bound} />
      <${Card} title="Tasks">
        ${
          tasks.matching > tasks.rows.length &&
          html`
          <p class="soft lead">
            This file holds ${number(tasks.rows.length)} of the ${number(tasks.matching)} tasks, taking those that did not
            ${' '}succeed first. <code>dandori status ${job.id} --json</code> lists them all.
          </p>`
        }
        <${LocalTable} label="Tasks" columns=${taskColumns(asText)} rows=${rows} rowKey=${(task) => task.id}
          text=${(task) => `${task.id} ${task.nodes.join(' ')} ${task.reason}`}>
          <${StateChoices} job=${job} states=${states} onChange=${setStates} />
        <//>
      <//>
    </div>`;
}

const data = JSON.parse(document.getElementById('data').textContent);
document.title = jobTitle(data.chart.summary);
render(html`<${Report} ...${data} />`, document.querySelector('main'));
