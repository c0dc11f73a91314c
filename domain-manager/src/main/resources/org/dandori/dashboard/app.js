'use strict';
// Logging in, asking the manager, and keeping the page and its dialog fresh.

const REFRESH_MILLISECONDS = 1500;
const main = document.querySelector('main');
const dialog = document.querySelector('dialog');
const trouble = document.getElementById('trouble');
const byName = new Intl.Collator('en', {numeric: true}).compare;

let me = null;
let liveDialog = null;
let round = 0;
let timer = 0;
let pressed = false;

async function send(name, fields = {}) {
  const reply = await fetch(`api/v1${name && `/${name}`}`, {
    method: name ? 'POST' : 'GET',
    headers: {Authorization: `Bearer ${sessionStorage.getItem('token')}`},
    body: name ? JSON.stringify(fields) : undefined,
  });
  if (reply.ok) return reply;
  throw Object.assign(new Error((await reply.json()).message), {status: reply.status});
}

const ask = async (name, fields) => (await send(name, fields)).json();

async function act(name, fields) {
  try {
    const {notes} = await ask(name, fields);
    if (notes.length) showForm([notes.map(note => html('p', {}, note)), line(closeButton())]);
    else dialog.close();
  } catch (problem) {
    showForm([html('h1', {}, 'That did not work'), html('p', {}, problem.message), line(closeButton())]);
  }
  refresh();
}

/** Leaves alone what has not changed, or is being pressed or selected, so that it keeps working. */
function show(place, content, force) {
  const fresh = fill(place.cloneNode(), {}, [content]);
  const selecting = !getSelection().isCollapsed && place.contains(getSelection().anchorNode);
  if (!force && (pressed || selecting || fresh.isEqualNode(place))) return;
  const scrolled = [...place.querySelectorAll('pre')].map(log => log.scrollHeight - log.scrollTop - log.clientHeight > 4 ? log.scrollTop : null);
  place.replaceChildren(...fresh.childNodes);
  place.querySelectorAll('pre').forEach((log, index) => log.scrollTop = scrolled[index] ?? log.scrollHeight);
}

const closeButton = () => button('Close', () => dialog.close());

function showForm(content) {
  liveDialog = null;
  if (!dialog.open) dialog.showModal();
  show(dialog, content, true);
}

function showDialog(content) {
  showForm(soft('Asking the manager…'));
  liveDialog = content;
  refresh();
}

function currentPage() {
  const [, name, job] = location.hash.split('/');
  const tab = name === 'job' ? 'jobs' : name in {jobs: 1, users: 1} ? name : 'nodes';
  document.querySelectorAll('nav a').forEach(link => link.hash === `#/${tab}` ? link.setAttribute('aria-current', 'page') : link.removeAttribute('aria-current'));
  return name === 'job' ? jobPage(job) : {nodes: nodesPage, jobs: jobsPage, users: usersPage}[tab]();
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  const began = performance.now();
  try {
    me ??= await ask('');
    document.getElementById('who').textContent = `${me.user}${me.admin ? ' (admin)' : ''}`;
    const asked = dialog.open && liveDialog;
    const [page, content] = await Promise.all([currentPage(), asked && asked()]);
    if (mine !== round) return;
    show(main, page);
    if (content && asked === liveDialog) show(dialog, content);
    trouble.hidden = true;
  } catch (problem) {
    if (mine !== round) return;
    trouble.hidden = problem.status === 401 || problem.status === 404;
    trouble.textContent = problem.status ? problem.message : 'The manager does not answer. Trying again…';
    if (problem.status === 404) show(main, empty('Not found', problem.message));
    if (problem.status === 401) {
      dialog.close();
      show(main, empty('Log in', 'Run ', code('dandori dashboard'), ' and open the link that it prints.'));
      return;
    }
  }
  // A slow page asks less often, and a hidden one not at all.
  if (!document.hidden) timer = setTimeout(refresh, Math.max(REFRESH_MILLISECONDS, 3 * (performance.now() - began)));
}

function arrive() {
  if (location.hash.startsWith('#login=')) {
    sessionStorage.setItem('token', location.hash.slice('#login='.length));
    me = null;
    history.replaceState(null, '', '#/nodes');
  }
  dialog.close();
  refresh();
}

addEventListener('hashchange', arrive);
addEventListener('pointerdown', () => pressed = true);
['pointerup', 'pointercancel'].forEach(name => addEventListener(name, () => pressed = false));
document.addEventListener('visibilitychange', refresh);
arrive();
