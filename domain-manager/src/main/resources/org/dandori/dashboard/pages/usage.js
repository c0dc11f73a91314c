// The last day's and month's use of CPUs and GPUs, and what the machines' owners took back.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { Card, Figure, Key, Meter, useTitle } from '../parts/basics.js';
import { hours, number, sum } from '../parts/format.js';
import { Table } from '../parts/table.js';
import { html } from '../preact.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
const PAUSE = 5000;

/** `name` gives the column that a time belongs to, by the reader's own clock. */
const PERIODS = [
  { title: 'Last 24 hours', seconds: DAY, name: { weekday: 'short', hour: '2-digit', minute: '2-digit' } },
  { title: 'Last 30 days', seconds: 30 * DAY, name: { day: 'numeric', month: 'short' } },
];

/** A column for every hour or day of the period, those without use too. */
function columnsOf(period, usage) {
  const format = new Intl.DateTimeFormat('en-GB', period.name);
  const byStart = new Map(usage.hours.map((hour) => [hour.start, hour]));
  const columns = new Map();
  for (let start = Math.floor((usage.now - period.seconds) / HOUR) * HOUR; start <= usage.now; start += HOUR) {
    const name = format.format(start * 1000);
    columns.set(name, [...(columns.get(name) ?? []), ...(byStart.has(start) ? [byStart.get(start)] : [])]);
  }
  return [...columns].map(([name, within]) => ({
    name,
    cpus: sum(within, (hour) => hour.cpuSeconds),
    gpus: sum(within, (hour) => hour.gpuSeconds),
    yielded: sum(within, (hour) => hour.yielded),
  }));
}

function History({ columns }) {
  const tallest = Math.max(1, ...columns.map((column) => column.cpus + column.yielded));
  const height = (seconds) => ({ height: `${(100 * seconds) / tallest}%` });
  return html`
    <div class="history" role="img" aria-label="CPU time over the period; at most ${hours(tallest)} in one column">
      ${columns.map(
        ({ name, cpus, gpus, yielded }) => html`
        <span key=${name} title="${name}: ${hours(cpus)} of CPUs, ${hours(gpus)} of GPUs, ${hours(yielded)} taken back">
          <i class="owner" style=${height(yielded)} /><i class="running" style=${height(cpus)} />
        </span>`,
      )}
    </div>
    <div class="line axis soft"><span>${columns[0].name}</span><span>${columns.at(-1).name}</span></div>`;
}

const time = (title, value) => ({ title, cell: (user) => hours(value(user)), style: 'number' });

const userColumns = (total) => [
  { title: 'User', cell: (user) => html`<b>${user.user}</b>` },
  time('CPU time', (user) => user.cpuSeconds),
  time('GPU time', (user) => user.gpuSeconds),
  time('Frozen for owners', (user) => user.owners.frozen),
  time('Lost to owners', (user) => user.owners.lost),
  { title: 'Attempts ended', cell: (user) => number(user.attempts), style: 'number' },
  {
    title: 'Share of CPU time',
    cell: (user) => html`
      <span class="share">
        <${Meter} total=${total} parts=${[['running', user.cpuSeconds]]} />${Math.round((100 * user.cpuSeconds) / (total || 1))}%
      </span>`,
  },
];

function Period({ period, usage, admin }) {
  const total = (part) => sum(usage.users, part);
  const cpuSeconds = total((user) => user.cpuSeconds);
  const users = [...usage.users].sort((one, other) => other.cpuSeconds - one.cpuSeconds);
  const keys = html`<${Key} state="running">CPU time of tasks<//>${admin && html`<${Key} state="owner">taken back by owners<//>`}`;
  return html`
    <${Card} title=${period.title} beside=${keys}>
      <div class="figures">
        <${Figure} label="CPU time">${hours(cpuSeconds)}<//>
        <${Figure} label="GPU time">${hours(total((user) => user.gpuSeconds))}<//>
        ${admin && html`<${Figure} label="CPU time that owners took back">${hours(total((user) => user.owners.yielded))}<//>`}
        <${Figure} label="Work lost to owners">${hours(total((user) => user.owners.lost))}<//>
      </div>
      <${History} columns=${columnsOf(period, usage)} />
      <${Table} label="${period.title}, by user" columns=${userColumns(cpuSeconds)} rows=${users} rowKey=${(user) => user.user} />
    <//>`;
}

export function UsagePage({ me }) {
  const poll = usePoll(
    () => Promise.all(PERIODS.map(({ seconds }) => ask('getUsage', { seconds, hourly: true }))),
    [me.admin],
    PAUSE,
  );
  useTitle('Usage');
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;
  return html`
    <div>
      <div class="line heading"><h1>${me.admin ? "Everyone's usage" : 'Your usage'}</h1></div>
      <p class="soft lead">Time is summed over CPUs or GPUs: a task that holds four CPUs for an hour uses 4 h.</p>
      <${Failure} problem=${poll.problem} />
      ${PERIODS.map((period, index) => html`<${Period} period=${period} usage=${poll.data[index]} admin=${me.admin} />`)}
    </div>`;
}
