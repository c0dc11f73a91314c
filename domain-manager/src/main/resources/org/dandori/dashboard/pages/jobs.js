// The list of jobs.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { linkTo } from '../connection/route.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { Badge, Card, Empty, Meter, useTitle } from '../parts/basics.js';
import { duration, number, STATES, tally, taskCount } from '../parts/format.js';
import { LocalTable } from '../parts/table.js';
import { html, useState } from '../preact.js';

const FIRST_JOBS = 200;
const MORE_JOBS = 5;
const WIDEST_COMMAND = 40;

const shortened = (text) => (text.length > WIDEST_COMMAND ? `${text.slice(0, WIDEST_COMMAND)}…` : text);
const progress = (job) => STATES.filter((state) => state !== 'waiting').map((state) => [state, job.counts[state]]);

const COLUMNS = [
  {
    title: 'Job',
    order: 'id',
    value: (job) => Number(job.id),
    cell: (job) => html`<a href=${linkTo('job', job.id)}><b>${job.id}</b> ${job.name}</a>`,
    style: 'name',
  },
  { title: 'State', order: 'state', value: (job) => job.state, cell: (job) => html`<${Badge} state=${job.state} />` },
  { title: 'User', order: 'user', value: (job) => job.user, cell: (job) => job.user },
  {
    title: 'Command',
    cell: (job) => html`<span title=${`In ${job.folder}`}>${shortened(job.command)}</span>`,
    style: 'soft',
  },
  { title: 'Progress', cell: (job) => html`<${Meter} total=${taskCount(job)} parts=${progress(job)} />` },
  { title: 'Tasks', order: 'tasks', value: taskCount, cell: tally, style: 'soft' },
  { title: 'Submitted', cell: (job) => `${duration(Math.round(job.age))} ago` },
  {
    title: 'Time',
    order: 'time',
    value: (job) => job.seconds,
    cell: (job) => (job.started ? duration(job.seconds) : ''),
    style: 'number',
  },
];

/** Every unfinished job, however old, and then the latest that have ended. */
async function loadJobs(everyone, limit) {
  const [latest, unfinished] = await Promise.all([
    ask('listJobs', { everyone, ended: true, limit: limit + 1 }),
    ask('listJobs', { everyone }),
  ]);
  const listed = new Set(unfinished.jobs.map((job) => job.id));
  const jobs = [...unfinished.jobs, ...latest.jobs.slice(0, limit).filter((job) => !listed.has(job.id))].map((job) => ({
    ...job,
    age: latest.now - job.submitted,
    seconds: (job.ended || latest.now) - job.submitted - job.idleSeconds,
  }));
  return { jobs, more: latest.jobs.length > limit };
}

export function JobsPage({ me }) {
  const [limit, setLimit] = useState(FIRST_JOBS);
  const poll = usePoll(() => loadJobs(me.admin, limit), [me.admin, limit]);
  useTitle('Jobs');
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;

  const { jobs, more } = poll.data;
  if (jobs.length === 0)
    return html`<${Empty} page title="No jobs yet">Start one with <code>dandori run table.yaml</code><//>`;
  return html`
    <div>
      <div class="line heading"><h1>${me.admin ? "Everyone's jobs" : 'Your jobs'}</h1></div>
      <${Failure} problem=${poll.problem} />
      <${Card}>
        <${LocalTable} label="Jobs" columns=${COLUMNS} rows=${jobs} rowKey=${(job) => job.id}
          text=${(job) => `${job.id} ${job.name} ${job.user} ${job.state} ${job.folder} ${job.command}`}>
          ${
            more &&
            html`
            <span class="soft">The latest ${number(limit)}, and any that are unfinished.</span>
            <button type="button" onClick=${() => setLimit(limit * MORE_JOBS)}>Include older jobs</button>`
          }
        <//>
      <//>
    </div>`;
}
