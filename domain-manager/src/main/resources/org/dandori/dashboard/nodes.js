'use strict';
// The nodes, by group.

const MOST_TILES = 60;

function condition(node) {
  if (!node.up) return ['down', 'down'];
  if (node.admission !== 'open') return ['closed', node.admission];
  if (node.sample.yielding) return ['owner', 'owner'];
  if (node.note) return ['closed', 'resting'];
  return node.usedCpus ? ['running', 'working'] : ['idle', 'idle'];
}

/** Why it takes no tasks, less the word on its badge. */
const noteOf = node => node.note.replace(new RegExp(`^${condition(node)[1]}\\b;? ?`), '');
const cpuMeter = node => meter(node.inventory.cpus, [['running', node.usedCpus], ['owner', node.up ? node.sample.load : 0]]);
const speedOf = node => `speed ${number(node.speed)}`;

function nodeTile(node) {
  const users = [...new Set(node.running.map(run => run.user))].join(', ');
  return html('button', {class: 'tile', type: 'button', onclick: () => showNode(node.name)},
    line(html('b', {class: 'grow'}, node.name), badge(...condition(node))),
    cpuMeter(node),
    html('p', {}, `${node.usedCpus} of ${count(node.inventory.cpus, 'CPU')} · ${speedOf(node)} · ${size(node.inventory.memory)}`,
      node.inventory.gpus > 0 && ` · ${count(node.inventory.gpus, 'GPU')}`),
    html('p', {class: 'soft'}, noteOf(node) || [`other load ${number(node.sample.load)}`, node.sample.ownerActive && 'owner present', users].filter(Boolean).join(' · ')));
}

function nodeDot(node) {
  const [style, word] = condition(node);
  const title = `${node.name}: ${word}, ${node.usedCpus} of ${count(node.inventory.cpus, 'CPU')}, ${speedOf(node)}, other load ${number(node.sample.load)}`;
  return html('button', {class: style, type: 'button', title, 'aria-label': title, onclick: () => showNode(node.name)});
}

async function nodesPage() {
  const [overview, {nodes}] = await Promise.all([ask('getOverview'), ask('listNodes')]);
  const groups = new Map();
  nodes.sort((one, other) => byName(one.group, other.group) || other.speed - one.speed || byName(one.name, other.name))
    .forEach(node => groups.has(node.group) ? groups.get(node.group).push(node) : groups.set(node.group, [node]));
  const sum = (members, part) => members.reduce((total, node) => total + (node.up ? part(node) : 0), 0);
  const heading = (name, members) => line(html('h2', {}, name || (groups.size > 1 ? 'No group' : 'Nodes')),
    soft(`${number(sum(members, node => node.usedCpus))} of ${count(sum(members, node => node.inventory.cpus), 'CPU')} in use`));
  return [
    overview.notices.map(notice => html('div', {class: 'notice'}, notice)),
    html('div', {class: 'figures'},
      figure('Nodes up', number(overview.nodesUp), `of ${number(overview.nodes)}`),
      figure('CPUs in use', number(overview.usedCpus), `of ${number(overview.cpus)}`),
      figure('Tasks running', number(overview.runningTasks)),
      figure('Tasks waiting', number(overview.waitingTasks)),
      figure('Unfinished jobs', number(overview.activeJobs))),
    !nodes.length && empty('No nodes yet', 'Add the machines that you can reach with ', code('dandori node add HOST')),
    nodes.length <= MOST_TILES
      ? [...groups].map(([name, members]) => card(heading(name, members), html('div', {class: 'tiles'}, members.map(nodeTile))))
      : card(line(html('h2', {}, count(groups.size, 'group')), grow(), key('running', 'working'), key('idle'), key('owner', 'owner at it'), key('closed', 'paused or drained'), key('down')),
        html('div', {class: 'rooms'}, [...groups].map(([name, members]) =>
          html('div', {class: members.length > 100 && 'wide'}, heading(name, members), html('div', {class: 'dots'}, members.map(nodeDot)))))),
  ];
}

function showNode(name) {
  showDialog(async () => {
    const node = (await ask('listNodes')).nodes.find(each => each.name === name);
    if (!node) return [html('p', {}, `${name} has been removed.`), line(closeButton())];
    const has = node.inventory;
    const drain = letFinish => () => act('drainNode', {node: name, letFinish});
    return [
      line(html('h1', {}, name), badge(...condition(node))),
      html('p', {class: 'soft'}, [`${has.os} ${has.arch}`, speedOf(node), node.group && `group ${node.group}`, ...node.labels].filter(Boolean).join(' · ')),
      noteOf(node) && html('p', {}, noteOf(node)),
      table(['CPUs in use', 'Memory promised', 'GPUs in use', 'Other load', 'Owner'], [[
        `${node.usedCpus} of ${has.cpus}`, `${size(node.usedMemory)} of ${size(has.memory)}`, `${node.usedGpus} of ${has.gpus}`,
        number(node.sample.load), has.dedicated ? 'none' : node.sample.ownerActive ? 'present' : 'away']]),
      node.running.length > 0 && table(['User', 'Task', 'CPUs', ''], node.running.slice(0, 50).map(run => [
        run.user, run.job && html('a', {href: `#/job/${run.job}`}, `${run.job}/${run.task}`), run.cpus, badge(run.frozen ? 'suspended' : 'running')])),
      line(me.admin && (node.admission === 'open'
        ? [button('Drain, moving its tasks', drain(false)), button('Drain when they end', drain(true))]
        : button('Resume', () => act('resumeNode', {node: name}))), closeButton()),
    ];
  });
}
