// One node: its condition in words, and its dialog.

import { linkTo } from '../connection/route.js';
import { Badge, Figure } from '../parts/basics.js';
import { Action, Dialog } from '../parts/dialog.js';
import { count, duration, number, phrases, size } from '../parts/format.js';
import { LocalTable } from '../parts/table.js';
import { html } from '../preact.js';
import { NodeGpus } from './node-gpus.js';

const CLOSED_FOR_UPGRADE = ['switching', 'draining', 'drained'];

/** [style, word] pairs. A node that is down has a second if it will take no tasks on its return either. */
export function conditions(node) {
  if (CLOSED_FOR_UPGRADE.includes(node.build?.stage) && node.note === node.build.progress)
    return [['closed', 'upgrading']];
  const admission = node.admission === 'open' ? [] : [['closed', node.admission]];
  if (!node.up) return [['down', 'down'], ...admission];
  if (admission.length > 0) return admission;
  if (node.sample.yielding) return [['owner', 'owner']];
  if (node.note) return [['closed', 'resting']];
  return [node.usedCpus > 0 ? ['running', 'working'] : ['idle', 'idle']];
}

/** Why it takes no tasks, less the word on its badge. */
export const noteOf = (node) => node.note.replace(new RegExp(`^${conditions(node)[0][1]}\\b;? ?`), '');
/** Where its agent stands with the manager's build, unless its note has said that. */
export function upgradeOf({ build, note }) {
  if (build?.progress) return build.progress === note ? '' : build.progress;
  return build?.outdated ? "its agent is not of the manager's build" : '';
}

export const speedOf = (node) => `speed ${number(node.speed)}`;
export const accepted = (node) =>
  node.inventory.accept === 'inviter' ? `only ${node.inviter}'s tasks` : "everyone's tasks";

export const NodeBadges = ({ node }) =>
  conditions(node).map(([style, word]) => html`<${Badge} state=${style}>${word}<//>`);

const closing = ({ up, sample }) => (up && sample.closure ? `; closes in ${duration(sample.closure.start)}` : '');

const ACCOUNTS = { accounts: ", each under its user's account", everyone_as_me: ", under the agent's account" };

const nameOf = (run) => (run.job ? `${run.job}/${run.task}` : '');
const stateOf = (run) => (run.frozen ? 'suspended' : 'running');

const RUN_COLUMNS = [
  {
    title: 'Task',
    order: 'task',
    value: nameOf,
    cell: (run) => (run.job ? html`<a href=${linkTo('job', run.job, run.task)}>${nameOf(run)}</a>` : "another user's"),
  },
  { title: 'User', order: 'user', value: (run) => run.user, cell: (run) => run.user },
  { title: 'CPUs', order: 'cpus', value: (run) => run.cpus, cell: (run) => run.cpus, style: 'number' },
  { title: 'State', order: 'state', value: stateOf, cell: (run) => html`<${Badge} state=${stateOf(run)} />` },
];

/** Ranks of one task, and other users' tasks, have no name of their own to key their rows by. */
function keyed(runs) {
  const seen = new Map();
  return runs.map((run) => {
    const name = `${run.user} ${nameOf(run)}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { ...run, key: `${name} ${seen.get(name)}` };
  });
}

function Controls({ node }) {
  const open = node.admission === 'open';
  const upgrading = Boolean(node.build?.stage) && node.build.stage !== 'failed';
  const drain = (letFinish) => ['drainNode', { node: node.name, letFinish }];
  const tasks = count(node.running.length, 'task');
  return html`
    <div class="line">
      <${Action} offered=${open} label="Drain, moving its tasks" question="Drain ${node.name} now?" answer="Drain it"
        request=${drain(false)}>
        <p>It has ${tasks}. Those that cannot save their state start afresh elsewhere.</p>
      <//>
      <${Action} offered=${open} label="Drain when they end" question="Drain ${node.name}?" answer="Drain it"
        request=${drain(true)}>
        <p>It has ${tasks} to finish, and takes no more.</p>
      <//>
      <${Action} offered=${node.build?.outdated && !upgrading} label="Upgrade" question="Upgrade ${node.name}?" answer="Upgrade it"
        request=${['upgradeNodes', { nodes: [node.name], atOnce: 3, timeout: 60 }]}>
        <p>Its agent is brought to the manager's build. No task is ended.</p>
      <//>
      <${Action} offered=${upgrading} label="Call off the upgrade" question="Call off the upgrade of ${node.name}?"
        answer="Call it off" request=${['cancelUpgrades', { nodes: [node.name] }]}>
        <p>It goes on with the agent that it has.</p>
      <//>
      <${Action} offered=${!open} label="Resume" question="Resume ${node.name}?" answer="Resume it"
        request=${['resumeNode', { node: node.name }]}>
        <p>It will take tasks again.</p>
      <//>
    </div>`;
}

export function NodeDialog({ name, node, admin, onClose }) {
  if (!node) return html`<${Dialog} title=${name} onClose=${onClose}><p>The domain has no such node.</p><//>`;
  const has = node.inventory;
  const presence = node.sample.ownerActive ? 'present' : 'away';
  const owner = node.up ? presence : 'unknown';
  return html`
    <${Dialog} wide title=${name} badges=${html`<${NodeBadges} node=${node} />`} onClose=${onClose}>
      <p class="soft">${phrases(`${has.os} ${has.arch}`, speedOf(node), node.group && `group ${node.group}`, ...node.labels)}</p>
      <p>Accepts ${accepted(node)}${ACCOUNTS[has.accept]}.</p>
      ${node.ownedBy && html`<p>Owned by ${node.ownedBy}, whose tasks go first. Others borrow it meanwhile.</p>`}
      ${has.containers?.working?.length > 0 && html`<p>Runs images with ${has.containers.working.join(' and ')}.</p>`}
      <p>${noteOf(node)}</p>
      ${upgradeOf(node) && html`<p>${upgradeOf(node)}</p>`}
      ${node.rules.hours ? html`<p>Open ${node.rules.hours}${closing(node)}.</p>` : null}
      <div class="figures">
        <${Figure} label="CPUs in use" unit="of ${has.cpus}">${node.usedCpus}<//>
        <${Figure} label="Memory promised" unit="of ${size(has.memory)}">${size(node.usedMemory)}<//>
        <${Figure} label="GPUs in use" unit="of ${has.gpus}">${node.usedGpus}<//>
        <${Figure} label="Other load">${node.up ? number(node.sample.load) : 'unknown'}<//>
        <${Figure} label="Owner">${has.dedicated ? 'none' : owner}<//>
      </div>
      <${NodeGpus} node=${node} />
      ${admin && html`<${Controls} node=${node} />`}
      <${LocalTable} label="Its tasks" columns=${RUN_COLUMNS} rows=${keyed(node.running)} rowKey=${(run) => run.key}
        text=${(run) => `${nameOf(run)} ${run.user} ${stateOf(run)}`} />
    <//>`;
}
