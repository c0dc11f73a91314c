'use strict';
// Users against their shares.

async function usersPage() {
  const {users} = await ask('listUsers');
  const active = users.filter(user => user.running + user.waiting > 0);
  const highest = Math.max(...active.map(user => user.profile.priority));
  const equals = active.filter(user => user.profile.priority === highest);
  const limits = profile => [
    profile.maxCpus != null && count(profile.maxCpus, 'CPU'),
    profile.maxMemory != null && size(profile.maxMemory),
    profile.maxGpus != null && count(profile.maxGpus, 'GPU')].filter(Boolean).join(', ') || soft('none');
  users.sort((one, other) => other.share - one.share || byName(one.profile.name, other.profile.name));
  return card(
    line(html('h2', {}, count(users.length, 'user')), grow(), soft('The mark is an equal share among the highest priority that has work. What they leave is lent.')),
    table(['User', 'Recent share', '', 'CPUs', 'Memory', 'GPUs', 'Running', 'Waiting', 'Priority', 'Quota', ''], users.map(user => [
      [html('b', {}, user.profile.name), user.profile.admin && soft(' admin')],
      meter(1, [['running', user.share]], equals.includes(user) ? 1 / equals.length : 0),
      `${Math.round(100 * user.share)}%`,
      number(user.cpus), user.memory ? size(user.memory) : 0, user.gpus, number(user.running), number(user.waiting), user.profile.priority,
      limits(user.profile),
      me.admin && button('Change', () => showQuota(user.profile))])));
}

function showQuota(profile) {
  const GIB = 2 ** 30;
  const field = (name, value, more) => html('input', {name, type: 'number', value: value ?? '', ...more});
  const limit = {min: 0, placeholder: 'no limit'};
  const priority = field('priority', profile.priority, {required: ''});
  const cpus = field('cpus', profile.maxCpus, limit);
  const memory = field('memory', profile.maxMemory == null ? null : profile.maxMemory / GIB, {...limit, step: 'any'});
  const gpus = field('gpus', profile.maxGpus, limit);
  const read = (input, unit = 1) => input.value === '' ? -1 : Math.round(input.value * unit);
  const save = event => {
    event.preventDefault();
    act('setUser', {name: profile.name, priority: +priority.value, maxCpus: read(cpus), maxMemory: read(memory, GIB), maxGpus: read(gpus)});
  };
  showForm(html('form', {onsubmit: save},
    html('h1', {}, profile.name),
    html('p', {class: 'soft'}, 'A lower quota suspends their newest tasks at once.'),
    [['Priority (larger wins)', priority], ['Most CPUs', cpus], ['Most memory, in GiB', memory], ['Most GPUs', gpus]].map(pair => html('label', {}, pair)),
    line(closeButton(), html('button', {class: 'main'}, 'Save'))));
}
