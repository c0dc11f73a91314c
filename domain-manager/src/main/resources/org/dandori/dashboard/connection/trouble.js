// Saying that what the page shows is no longer fresh, and why.

import { Empty, Notice } from '../parts/basics.js';
import { html } from '../preact.js';
import { outage } from './login.js';
import { useStore } from './store.js';

const NOT_FOUND = 404;

/** For the whole connection. */
export function Trouble() {
  const now = useStore(outage);
  const since = now?.heard ? ` What you see is from ${now.heard.toLocaleTimeString()}.` : '';
  return html`
    <div class="trouble" role="alert">
      ${now && html`<${Notice}>${now.problem.message}${since} This page keeps trying.<//>`}
    </div>`;
}

/** For one request, unless the whole connection's trouble explains it. */
export function Failure({ problem }) {
  const explained = useStore(outage) || problem?.kind === 'login';
  return html`<div>${problem && !explained ? html`<${Notice} alert>${problem.message}<//>` : null}</div>`;
}

/** Whether a poll has nothing that may be shown, so that a `Pending` stands in for its page. */
export const isPending = ({ data, problem }) => !data || problem?.status === NOT_FOUND;

export function Pending({ problem }) {
  if (problem?.status === NOT_FOUND) return html`<${Empty} page title="Not found">${problem.message}<//>`;
  return html`<${Failure} problem=${problem} /><p class="soft" role="status">Asking the manager…</p>`;
}
