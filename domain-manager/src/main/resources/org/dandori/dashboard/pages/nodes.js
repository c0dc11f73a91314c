// The nodes, by group.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { goTo, switchTo } from '../connection/route.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { Card, Empty, Figure, Key, Meter, Notice, Search, useKeptFocus, useTitle } from '../parts/basics.js';
import { byName, count, duration, number, phrases, size, sum } from '../parts/format.js';
import { html, useState } from '../preact.js';
import { accepted, conditions, NodeBadges, NodeDialog, noteOf, speedOf, upgradeOf } from './node.js';

const MOST_TILES = 60;
const MOST_DOTS_IN_A_COLUMN = 100;

const cpusOf = (node) => `${node.usedCpus} of ${count(node.inventory.cpus, 'CPU')}`;

function gpusOf({ inventory, usedGpus }) {
  const models = [...new Set(inventory.gpuDevices.map((gpu) => gpu.model))];
  return phrases(
    inventory.gpus > 0 && `${usedGpus} of ${count(inventory.gpus, 'GPU')}`,
    ...models,
    inventory.gpuProblem && 'GPU fault',
  );
}

function Tile({ node }) {
  const { inventory, sample } = node;
  const suspended = node.running.filter((run) => run.frozen).length;
  const users = [...new Set(node.running.map((run) => run.user))].join(', ');
  const doing =
    noteOf(node) || phrases(`other load ${number(sample.load)}`, sample.ownerActive && 'owner present', users);
  return html`
    <button type="button" class="tile" onClick=${() => goTo('nodes', node.name)}>
      <span class="line"><b>${node.name}</b><${NodeBadges} node=${node} /></span>
      <${Meter} total=${inventory.cpus} parts=${[['running', node.usedCpus], ['owner', node.up ? sample.load : 0]]} />
      <span>${phrases(cpusOf(node), speedOf(node), size(inventory.memory))}</span>
      ${gpusOf(node) && html`<span>${gpusOf(node)}</span>`}
      <span class="soft">${phrases(suspended > 0 && `${number(suspended)} suspended`, doing)}</span>
      ${upgradeOf(node) && html`<span class="soft">${upgradeOf(node)}</span>`}
      <span class="soft">${phrases(`accepts ${accepted(node)}`, node.ownedBy && `owned by ${node.ownedBy}`)}</span>
    </button>`;
}

function Dot({ node }) {
  const states = conditions(node);
  const title = `${node.name}: ${phrases(...states.map(([, word]) => word), cpusOf(node), `accepts ${accepted(node)}`)}`;
  return html`
    <button type="button" class=${states[0][0]} title=${title} aria-label=${title} onClick=${() => goTo('nodes', node.name)} />`;
}

function groupsOf(nodes) {
  const groups = new Map();
  // Not by speed, which is measured anew and would make the tiles change places.
  for (const node of [...nodes].sort((one, other) => byName(one.group, other.group) || byName(one.name, other.name))) {
    if (!groups.has(node.group)) groups.set(node.group, []);
    groups.get(node.group).push(node);
  }
  return [...groups].map(([name, members]) => {
    const up = members.filter((node) => node.up);
    const use = `${number(sum(up, (node) => node.usedCpus))} of ${count(
      sum(up, (node) => node.inventory.cpus),
      'CPU',
    )} in use`;
    return { name, title: name || (groups.size > 1 ? 'No group' : 'All nodes'), members, use };
  });
}

function Groups({ nodes }) {
  useKeptFocus();
  const groups = groupsOf(nodes);
  if (nodes.length <= MOST_TILES) {
    return groups.map(
      ({ name, title, members, use }) => html`
      <${Card} key=${name} title=${title} beside=${html`<span class="soft">${use}</span>`}>
        <div class="tiles">${members.map((node) => html`<${Tile} key=${node.name} node=${node} />`)}</div>
      <//>`,
    );
  }
  const keys = html`
    <${Key} state="running">working<//><${Key} state="idle" /><${Key} state="owner">owner at it<//>
    <${Key} state="closed">paused or drained<//><${Key} state="down" />`;
  return html`
    <${Card} title=${count(groups.length, 'group')} beside=${keys}>
      <div class="rooms">
        ${groups.map(
          ({ name, title, members, use }) => html`
          <div key=${name} class=${members.length > MOST_DOTS_IN_A_COLUMN ? 'wide' : null}>
            <div class="line"><h3>${title}</h3><span class="soft">${use}</span></div>
            <div class="dots">${members.map((node) => html`<${Dot} key=${node.name} node=${node} />`)}</div>
          </div>`,
        )}
      </div>
    <//>`;
}

export function NodesPage({ me, opened }) {
  const poll = usePoll(() => Promise.all([ask('getOverview'), ask('listNodes')]), []);
  const [search, setSearch] = useState('');
  useTitle(opened ? `Node ${opened}` : 'Nodes');
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;

  const [overview, { nodes }] = poll.data;
  const words = (node) =>
    [
      node.name,
      node.group,
      node.ownedBy,
      upgradeOf(node),
      ...node.labels,
      ...conditions(node).map(([, word]) => word),
    ].join(' ');
  const found = nodes.filter((node) => words(node).toLowerCase().includes(search.trim().toLowerCase()));
  return html`
    <div>
      <div class="line heading"><h1>Nodes</h1><${Search} label="Search nodes" value=${search} onChange=${setSearch} /></div>
      <${Failure} problem=${poll.problem} />
      ${overview.notices.map((notice) => html`<${Notice}>${notice}<//>`)}
      <div class="figures">
        <${Figure} label="Nodes up" unit="of ${number(overview.nodes)}">${number(overview.nodesUp)}<//>
        <${Figure} label="CPUs in use" unit="of ${number(overview.cpus)}">${number(overview.usedCpus)}<//>
        ${overview.resources.map(
          (each) =>
            html`<${Figure} label="${each.name} in use" unit="of ${number(each.count)}">${number(each.used)}<//>`,
        )}
        <${Figure} label="Tasks running">${number(overview.runningTasks)}<//>
        <${Figure} label="Tasks suspended">${number(overview.suspendedTasks)}<//>
        <${Figure} label="Tasks waiting">${number(overview.waitingTasks)}<//>
        <${Figure} label="Unfinished jobs">${number(overview.activeJobs)}<//>
        ${overview.maxTime > 0 && html`<${Figure} label="Longest run allowed">${duration(overview.maxTime)}<//>`}
      </div>
      ${
        nodes.length === 0 &&
        html`
        <${Empty} title="No nodes yet">Add the machines that you can reach with <code>dandori node add HOST</code><//>`
      }
      ${nodes.length > 0 && found.length === 0 && html`<${Empty} title="No node matches">Search by name, group, label or state.<//>`}
      <${Groups} nodes=${found} />
      ${
        opened
          ? html`
        <${NodeDialog} key=${opened} name=${opened} node=${nodes.find((node) => node.name === opened)} admin=${me.admin}
          onClose=${() => switchTo('nodes')} />`
          : null
      }
    </div>`;
}
