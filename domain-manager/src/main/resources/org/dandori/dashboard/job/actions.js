// Cancelling and retrying, each after saying what will follow.

import { Action } from '../parts/dialog.js';
import { count, tally } from '../parts/format.js';
import { html } from '../preact.js';

const UNFINISHED = ['waiting', 'running', 'suspended'];
const RETRIABLE = ['failed', 'cancelled'];

const target = (job, task) => (task ? `${job}/${task}` : job);

const ChangedFiles = ({ job, task }) => html`
  <p class="soft">
    If you have changed the job's files, run <code>dandori retry ${target(job, task)}</code> instead. Only that sends
    ${' '}them to nodes that do not share its folder.
  </p>`;

export const CancelJob = ({ job }) => html`
  <${Action} offered=${!job.ended} label="Cancel job" question="Cancel job ${job.id}?" answer="Cancel the job"
    request=${['cancel', { job: job.id }]}>
    <p>Its tasks: ${tally(job)}. Those that run are stopped, and those that are done stay done.</p>
  <//>`;

export const RetryJob = ({ job }) => html`
  <${Action} offered=${RETRIABLE.some((state) => job.counts[state] > 0) || job.state === 'skipped'} label="Retry job"
    question="Retry job ${job.id}?" answer="Retry the job" request=${['retry', { job: job.id }]}>
    <p>Its tasks: ${tally(job)}. What failed, was cancelled or was skipped runs again.</p>
    <${ChangedFiles} job=${job.id} />
  <//>`;

export const CancelTask = ({ job, task, state, dependents }) => html`
  <${Action} offered=${UNFINISHED.includes(state)} label="Cancel task" question="Cancel task ${task}?"
    answer="Cancel the task" request=${['cancel', { job, task }]}>
    <p>${dependents > 0 ? `This also skips ${count(dependents, 'task')} that cannot run without it.` : 'No other task waits for it.'}</p>
  <//>`;

export const RetryTask = ({ job, task, state }) => html`
  <${Action} offered=${RETRIABLE.includes(state)} label="Retry task" question="Retry task ${task}?" answer="Retry the task"
    request=${['retry', { job, task }]}>
    <p>It runs again, and so does what was skipped because of it.</p>
    <${ChangedFiles} job=${job} task=${task} />
  <//>`;
