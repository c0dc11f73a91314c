// Teams against their shares, and the columns that users have too.

import { Card, Meter } from '../parts/basics.js';
import { count, number, size } from '../parts/format.js';
import { LocalTable } from '../parts/table.js';
import { html } from '../preact.js';

const MOST_NAMES = 4;

const isSet = (limit) => typeof limit === 'number';

const quota = ({ maxCpus, maxMemory, maxGpus, maxDisk }) =>
  [
    isSet(maxCpus) && count(maxCpus, 'CPU'),
    isSet(maxMemory) && size(maxMemory),
    isSet(maxGpus) && count(maxGpus, 'GPU'),
    isSet(maxDisk) && `${size(maxDisk)} of disk`,
  ]
    .filter(Boolean)
    .join(', ');

export const figure = (title, value, format = number) => ({
  title,
  order: title,
  value,
  cell: (row) => format(value(row)),
  style: 'number',
});

export const USE_COLUMNS = [
  figure('CPUs', (row) => row.cpus),
  figure(
    'Memory',
    (row) => row.memory,
    (bytes) => (bytes ? size(bytes) : '0'),
  ),
  figure('GPUs', (row) => row.gpus),
  figure('Running', (row) => row.running),
  figure('Suspended', (row) => row.suspended),
  figure('Waiting', (row) => row.waiting),
];

export const quotaColumn = (limitsOf) => ({
  title: 'Quota',
  cell: (row) => quota(limitsOf(row)) || html`<span class="soft">none</span>`,
});

export const shareColumn = (used, due) => ({
  title: 'Recent share',
  order: 'share',
  value: used,
  cell: (row) => html`
    <span class="share">
      <${Meter} total=${1} parts=${[['running', used(row)]]} mark=${due(row)} />
      ${Math.round(100 * used(row))}%
    </span>`,
});

const some = (names) =>
  names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '');

const nameOf = (team) => team.profile.name;

const COLUMNS = [
  { title: 'Team', order: 'name', value: nameOf, cell: (team) => html`<b>${nameOf(team)}</b>` },
  shareColumn(
    (team) => team.used,
    (team) => team.due,
  ),
  ...USE_COLUMNS,
  figure('Share', (team) => team.profile.share, String),
  quotaColumn((team) => team.profile.quota),
  { title: 'Owns', cell: (team) => some(team.nodes) },
];

export const Teams = ({ teams }) => html`
  <${Card} title="Teams">
    <${LocalTable} label="Teams" columns=${COLUMNS} rows=${teams} rowKey=${nameOf}
      text=${(team) => [nameOf(team), ...team.members, ...team.nodes].join(' ')}>
      <span class="soft">The mark is what a team's share comes to among all who have work. Its own nodes are not counted.</span>
    <//>
  <//>`;
