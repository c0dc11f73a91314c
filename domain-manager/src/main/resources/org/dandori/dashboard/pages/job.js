// One job: its chart, what holds it up, and its tasks.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { goTo, linkTo, switchTo } from '../connection/route.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { CancelJob, RetryJob } from '../job/actions.js';
import { Results } from '../job/results.js';
import { Bound, JobHeading } from '../job/summary.js';
import { TaskDialog } from '../job/task-dialog.js';
import { Reasons, StateChoices, taskColumns } from '../job/task-rows.js';
import { Timeline } from '../job/timeline.js';
import { Card, Search, useTitle } from '../parts/basics.js';
import { jobTitle } from '../parts/format.js';
import { PAGE_ROWS, Pager, Table, useView } from '../parts/table.js';
import { html, useEffect, useState } from '../preact.js';

const MOST_REASONS = 5;
const TYPING_PAUSE = 200;

/** The value once it has stopped changing, so that not every letter typed becomes a search. */
function useSettled(value) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function Tasks({ summary, link }) {
  const [view, onView] = useView({ states: [] });
  const search = useSettled(view.search);
  const { data, problem } = usePoll(
    () => ask('listTasks', { job: summary.id, ...view, order: view.order ?? 'table', search, limit: PAGE_ROWS }),
    [search, view.states, view.order, view.descending, view.from],
  );
  return html`
    <${Card} title="Tasks">
      <div class="line">
        <${Search} label="Search tasks" value=${view.search} onChange=${(typed) => onView({ search: typed })} />
        <${StateChoices} job=${summary} states=${view.states} onChange=${(states) => onView({ states })} />
      </div>
      <${Failure} problem=${problem} />
      ${
        data &&
        html`
        <${Pager} from=${data.from} matching=${data.matching} onView=${onView} />
        <${Table} label="Tasks" columns=${taskColumns(link)} rows=${data.rows} rowKey=${(task) => task.id} ...${{ view, onView }} />`
      }
    <//>`;
}

export function JobPage({ job, task, attempt }) {
  const [nodes, setNodes] = useState(null);
  const poll = usePoll(
    () =>
      Promise.all([
        ask('getChart', { job, firstNode: nodes?.firstNode ?? 0, nodeCount: nodes?.nodeCount ?? 0 }),
        ask('listTasks', { job, states: ['failed', 'suspended', 'waiting'], order: 'state', limit: MOST_REASONS }),
      ]),
    [nodes],
  );
  const [chart, stuck] = poll.data ?? [];
  const title = chart ? `${jobTitle(chart.summary)} (${chart.summary.state})` : `Job ${job}`;
  useTitle(task ? `Task ${job}/${task}` : title);
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;

  const { summary } = chart;
  const link = (id) => html`<a href=${linkTo('job', job, id)}>${id}</a>`;
  return html`
    <div>
      <${JobHeading} chart=${chart}><${RetryJob} job=${summary} /><${CancelJob} job=${summary} /><//>
      <${Failure} problem=${poll.problem} />
      <${Timeline} chart=${chart} narrowed=${nodes} onNarrow=${setNodes} onOpen=${(bar) => goTo('job', job, bar.task, bar.attempt)} />
      <${Bound} bound=${chart.bound} />
      <${Reasons} title=${summary.ended ? 'What went wrong' : 'Why tasks are not running'} rows=${stuck.rows}
        total=${stuck.matching} link=${link} />
      <${Results} summary=${summary} link=${link} />
      <${Tasks} summary=${summary} link=${link} />
      ${task ? html`<${TaskDialog} key=${task} ...${{ job, task, attempt }} onClose=${() => switchTo('job', job)} />` : null}
    </div>`;
}
