// One task: why it stands as it does, and the output of each of its attempts.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { switchTo } from '../connection/route.js';
import { Failure } from '../connection/trouble.js';
import { LogViewer } from '../log/viewer.js';
import { Badge, Choice } from '../parts/basics.js';
import { Dialog } from '../parts/dialog.js';
import { date, duration, phrases, stateName } from '../parts/format.js';
import { html, useRef, useState } from '../preact.js';
import { CancelTask, RetryTask } from './actions.js';

const STREAMS = { out: 'Output', err: 'Errors' };

function AttemptOutput({ job, task, attempt }) {
  const [rank, setRank] = useState(0);
  const { placements } = attempt;
  const place = placements[rank];
  const live = ['running', 'suspended'].includes(attempt.state);
  const file = [job, task, attempt.number, ...(placements.length > 1 ? [rank] : [])].join('-');
  return html`
    <div>
      <p class="attempt">
        <b>Attempt ${attempt.number}</b> <${Badge} state=${attempt.state} /> ${' '}
        ${phrases(duration(attempt.seconds), `on ${place.node}`, `began on ${date(attempt.start)}`, attempt.note)}
      </p>
      ${
        placements.length > 1 &&
        html`
        <label class="line">
          Rank
          <select onChange=${(event) => setRank(event.target.selectedIndex)}>
            ${placements.map((each, index) => html`<option>${index}, on ${each.node}</option>`)}
          </select>
        </label>`
      }
      ${Object.entries(STREAMS).map(
        ([stream, title]) => html`
        <${LogViewer} key="${place.run} ${stream}" title=${title} source=${{ job, node: place.node, run: place.run, stream }} live=${live}
          file="${file}.${stream}.txt" />`,
      )}
    </div>`;
}

function Detail({ job, task, attempt, detail: { why, dependents, attempts } }) {
  // The attempt that is being read stays when a later one begins, unless the reader asked for that by a retry.
  const shownBefore = useRef();
  if (why.state === 'failed' || why.state === 'cancelled') shownBefore.current = undefined;
  const shown = attempts.find((each) => each.number === (attempt || shownBefore.current)) ?? attempts.at(-1);
  if (shown?.state === 'running') shownBefore.current = shown.number;
  return html`
    <div class="line">
      <p>${why.reason}</p>
      <span class="line end">
        <${RetryTask} job=${job} task=${task} state=${why.state} />
        <${CancelTask} job=${job} task=${task} state=${why.state} dependents=${dependents} />
      </span>
    </div>
    ${why.details.map((detail) => html`<p class="soft">${detail}</p>`)}
    ${
      attempts.length > 1 &&
      html`
      <div class="line attempts" role="group" aria-label="Attempts">
        ${attempts.map(
          (each) => html`
          <${Choice} key=${each.number} chosen=${each === shown} onClick=${() => switchTo('job', job, task, each.number)}>
            Attempt ${each.number}: ${stateName(each.state)}
          <//>`,
        )}
      </div>`
    }
    ${attempt > 0 && shown?.number !== attempt && html`<p class="soft">Attempt ${attempt} is not among those kept.</p>`}
    ${shown && html`<${AttemptOutput} key=${shown.number} job=${job} task=${task} attempt=${shown} />`}`;
}

/** `attempt` is the number of the one to show; without it, the latest. */
export function TaskDialog({ job, task, attempt, onClose }) {
  const { data, problem } = usePoll(() => ask('getTask', { job, task }), []);
  return html`
    <${Dialog} wide title="${job}/${task}" badges=${data && html`<${Badge} state=${data.why.state} />`} onClose=${onClose}>
      <${Failure} problem=${problem} />
      ${data && html`<${Detail} ...${{ job, task, attempt }} detail=${data} />`}
    <//>`;
}
