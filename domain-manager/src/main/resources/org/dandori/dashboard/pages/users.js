// Users against their shares.

import { ask } from '../connection/api.js';
import { readOnly, usePoll } from '../connection/polling.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { Card, useTitle } from '../parts/basics.js';
import { duration, phrases, size } from '../parts/format.js';
import { LocalTable } from '../parts/table.js';
import { html, useState } from '../preact.js';
import { figure, quotaColumn, shareColumn, Teams, USE_COLUMNS } from './teams.js';
import { UserForm } from './user-form.js';

/** Gives each user's due, among those of the highest priority that has work. A user without a team is one alone. */
function duesOf(users, teams) {
  const active = users.filter((user) => user.running + user.suspended + user.waiting > 0);
  const highest = Math.max(...active.map((user) => user.profile.priority));
  const equals = active.filter((user) => user.profile.priority === highest);
  const partyOf = ({ profile }) => profile.team || profile.name;
  const shareOf = (party) => teams.find((team) => team.profile.name === party)?.profile.share ?? 1;
  const sizes = new Map();
  for (const party of equals.map(partyOf)) sizes.set(party, (sizes.get(party) ?? 0) + 1);
  const total = [...sizes.keys()].reduce((sum, party) => sum + shareOf(party), 0);
  return (user) => (equals.includes(user) ? shareOf(partyOf(user)) / total / sizes.get(partyOf(user)) : 0);
}

function columnsFor(users, teams, onEdit) {
  const change = ({ profile }) =>
    html`<button type="button" aria-label="Change ${profile.name}" onClick=${() => onEdit(profile.name)}>Change</button>`;
  const teamOf = (user) => user.profile.team;
  return [
    {
      title: 'User',
      order: 'name',
      value: (user) => user.profile.name,
      cell: ({ profile, disabled }) =>
        html`<b>${profile.name}</b> <span class="soft">${phrases(profile.admin && 'admin', disabled && 'disabled')}</span>`,
    },
    ...(teams.length > 0 ? [{ title: 'Team', order: 'team', value: teamOf, cell: teamOf }] : []),
    shareColumn((user) => user.share, duesOf(users, teams)),
    ...USE_COLUMNS,
    figure('Disk', (user) => user.disk, size),
    figure('Priority', (user) => user.profile.priority),
    quotaColumn((user) => user.profile),
    ...(onEdit ? [{ title: 'Settings', unlabelled: true, cell: change }] : []),
  ];
}

export function UsersPage({ me }) {
  const poll = usePoll(() => Promise.all([ask('listUsers'), ask('listTeams')]), []);
  const [editing, setEditing] = useState(null);
  useTitle('Users');
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;

  const [{ users: listed, disk }, { teams, fairAfter }] = poll.data;
  const users = listed.map((user) => ({ ...user, disk: disk[user.profile.name] }));
  const edited = users.find((user) => user.profile.name === editing);
  const taking = fairAfter ? `, and taken back for a task that has waited ${duration(fairAfter)}` : '';
  return html`
    <div>
      <div class="line heading"><h1>Users</h1></div>
      <${Failure} problem=${poll.problem} />
      <${Card}>
        <${LocalTable} label="Users" columns=${columnsFor(users, teams, me.admin && !readOnly.get() && setEditing)} rows=${users}
          rowKey=${(user) => user.profile.name} text=${(user) => `${user.profile.name} ${user.profile.team}`}>
          <span class="soft">The mark is a user's due among the highest priority that has work. What they leave is lent${taking}.</span>
        <//>
      <//>
      ${teams.length > 0 ? html`<${Teams} teams=${teams} />` : null}
      ${edited && html`<${UserForm} profile=${edited.profile} onClose=${() => setEditing(null)} />`}
    </div>`;
}
