// Users against their shares.

import { ask } from '../connection/api.js';
import { readOnly, usePoll } from '../connection/polling.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { Card, Meter, useTitle } from '../parts/basics.js';
import { count, number, phrases, size } from '../parts/format.js';
import { LocalTable } from '../parts/table.js';
import { html, useState } from '../preact.js';
import { UserForm } from './user-form.js';

const isSet = (limit) => typeof limit === 'number';

const quota = ({ maxCpus, maxMemory, maxGpus }) =>
  [
    isSet(maxCpus) && count(maxCpus, 'CPU'),
    isSet(maxMemory) && size(maxMemory),
    isSet(maxGpus) && count(maxGpus, 'GPU'),
  ]
    .filter(Boolean)
    .join(', ');

const figure = (title, value, format = number) => ({
  title,
  order: title,
  value,
  cell: (user) => format(value(user)),
  style: 'number',
});

function columnsFor(users, onEdit) {
  const active = users.filter((user) => user.running + user.suspended + user.waiting > 0);
  const highest = Math.max(...active.map((user) => user.profile.priority));
  const equals = active.filter((user) => user.profile.priority === highest);
  const change = ({ profile }) =>
    html`<button type="button" aria-label="Change ${profile.name}" onClick=${() => onEdit(profile.name)}>Change</button>`;
  return [
    {
      title: 'User',
      order: 'name',
      value: (user) => user.profile.name,
      cell: ({ profile, disabled }) =>
        html`<b>${profile.name}</b> <span class="soft">${phrases(profile.admin && 'admin', disabled && 'disabled')}</span>`,
    },
    {
      title: 'Recent share',
      order: 'share',
      value: (user) => user.share,
      cell: (user) => html`
        <span class="share">
          <${Meter} total=${1} parts=${[['running', user.share]]} mark=${equals.includes(user) ? 1 / equals.length : 0} />
          ${Math.round(100 * user.share)}%
        </span>`,
    },
    figure('CPUs', (user) => user.cpus),
    figure(
      'Memory',
      (user) => user.memory,
      (bytes) => (bytes ? size(bytes) : '0'),
    ),
    figure('GPUs', (user) => user.gpus),
    figure('Running', (user) => user.running),
    figure('Suspended', (user) => user.suspended),
    figure('Waiting', (user) => user.waiting),
    figure('Priority', (user) => user.profile.priority),
    { title: 'Quota', cell: (user) => quota(user.profile) || html`<span class="soft">none</span>` },
    ...(onEdit ? [{ title: 'Settings', unlabelled: true, cell: change }] : []),
  ];
}

export function UsersPage({ me }) {
  const poll = usePoll(() => ask('listUsers'), []);
  const [editing, setEditing] = useState(null);
  useTitle('Users');
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;

  const { users } = poll.data;
  const edited = users.find((user) => user.profile.name === editing);
  return html`
    <div>
      <div class="line heading"><h1>Users</h1></div>
      <${Failure} problem=${poll.problem} />
      <${Card}>
        <${LocalTable} label="Users" columns=${columnsFor(users, me.admin && !readOnly.get() && setEditing)} rows=${users}
          rowKey=${(user) => user.profile.name} text=${(user) => user.profile.name}>
          <span class="soft">The mark is an equal share among the highest priority that has work. What they leave is lent.</span>
        <//>
      <//>
      ${edited && html`<${UserForm} profile=${edited.profile} onClose=${() => setEditing(null)} />`}
    </div>`;
}
