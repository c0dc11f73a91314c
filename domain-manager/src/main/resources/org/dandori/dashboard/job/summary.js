// A job's heading, figures and bound, for the dashboard and for reports.

import { Badge, Card, Figure, Key, Meter, Notice } from '../parts/basics.js';
import { date, duration, jobTitle, number, phrases, sum, tally, taskCount } from '../parts/format.js';
import { html } from '../preact.js';

const PART_STYLES = {
  'critical path': 'done',
  capacity: 'running',
  transfers: 'moved',
  interruptions: 'failed',
  quota: 'suspended',
};
const SMALLEST_PART = 1 / 500;
const LEAST_PREDICTED = 0.5;

function elapsed({ summary: job, length }) {
  if (job.ended) return ['Took', length];
  if (!job.started) return ['Waiting to start for', length];
  const sinceStart = length - Math.min(length, job.started - job.submitted);
  return [job.state === 'running' ? 'Running for' : 'Since it started', sinceStart];
}

/** Children are the buttons beside the title. */
export function JobHeading({ chart, children }) {
  const job = chart.summary;
  const [label, seconds] = elapsed(chart);
  const left = job.predictedFinish - chart.now;
  return html`
    <div class="line heading">
      <span class="line"><h1>${jobTitle(job)}</h1><${Badge} state=${job.state} /></span>
      <span class="line end">${children}</span>
    </div>
    <p class="soft lead">
      ${phrases(tally(job), `submitted by ${job.user} on ${date(job.submitted)}`, job.ended && `ended on ${date(job.ended)}`)}
    </p>
    ${job.problem ? html`<${Notice}>${job.problem}<//>` : null}
    <div class="figures">
      <${Figure} label="Tasks done" unit="of ${number(taskCount(job))}">${number(job.counts.done)}<//>
      <${Figure} label=${label}>${duration(seconds)}<//>
      ${left >= LEAST_PREDICTED && html`<${Figure} label="Predicted to end in">${duration(Math.round(left))}<//>`}
      <${Figure} label="CPU time lost to evictions">${duration(job.lostSeconds)}<//>
      <${Figure} label="Policy">${(job.policyUsed || job.policy || 'default').split('/').pop()}<//>
    </div>`;
}

export function Bound({ bound }) {
  if (!bound.cause) return null;
  const style = (part) => PART_STYLES[part.cause] ?? 'lost';
  const total = sum(bound.parts, (part) => part.seconds);
  const shown = bound.parts.filter((part) => part.seconds > total * SMALLEST_PART);
  const keys = shown.map(
    (part) => html`<${Key} key=${part.cause} state=${style(part)}>${part.label} ${duration(part.seconds)}<//>`,
  );
  return html`
    <${Card} title="Where the time went" beside=${keys}>
      <${Meter} total=${total} parts=${shown.map((part) => [style(part), part.seconds])} />
      <p class="soft verdict">${bound.sentence}</p>
    <//>`;
}
