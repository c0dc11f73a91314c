// A user's priority and quota. The manager reads what was typed, as it does for the command line.

import { useAction } from '../connection/polling.js';
import { Notice } from '../parts/basics.js';
import { Dialog } from '../parts/dialog.js';
import { size } from '../parts/format.js';
import { html, useState } from '../preact.js';

const NO_LIMIT = 'none';

const limit = (format) => (value) => (typeof value === 'number' ? format(value) : '');

/** `blank` is what an empty field stands for. */
const FIELDS = [
  { name: 'priority', label: 'Priority (larger wins)', show: String, blank: '0' },
  { name: 'maxCpus', label: 'Most CPUs', show: limit(String), blank: NO_LIMIT },
  { name: 'maxMemory', label: 'Most memory, such as 512M or 64G', show: limit(size), blank: NO_LIMIT },
  { name: 'maxGpus', label: 'Most GPUs', show: limit(String), blank: NO_LIMIT },
  { name: 'maxDisk', label: "Most of the manager's disk", show: limit(size), blank: NO_LIMIT },
];

const Field = ({ field: { name, label, blank }, value, problem, onInput }) => html`
  <div class="field">
    <label for=${name}>${label}</label>
    <input id=${name} name=${name} value=${value} placeholder=${blank} autocomplete="off" aria-invalid=${Boolean(problem)}
      aria-describedby="${name}-problem" onInput=${(event) => onInput(event.target.value)} />
    <span id="${name}-problem" class="problem" role="alert">${problem}</span>
  </div>`;

/** A field that has not been typed in follows `profile`, and is not sent. */
export function UserForm({ profile, onClose }) {
  const [typed, setTyped] = useState({});
  const [problems, setProblems] = useState({});
  const { run, busy, failure } = useAction();
  const stored = (field) => field.show(profile[field.name]);

  async function save(event) {
    event.preventDefault();
    const form = event.target;
    const edits = FIELDS.filter((field) => field.name in typed && typed[field.name] !== stored(field)).map((field) => [
      field.name,
      typed[field.name].trim() || field.blank,
    ]);
    const reply = await run('editUser', { name: profile.name, ...Object.fromEntries(edits) });
    if (!reply) return;
    setProblems(reply.problems);
    const wrong = FIELDS.find((field) => field.name in reply.problems);
    if (wrong) form.elements[wrong.name].focus();
    else onClose();
  }

  return html`
    <${Dialog} title=${profile.name} onClose=${onClose}>
      <form onSubmit=${save}>
        <p class="soft">A lower quota suspends their newest tasks at once.</p>
        ${FIELDS.map(
          (field) => html`
          <${Field} field=${field} value=${typed[field.name] ?? stored(field)} problem=${problems[field.name]}
            onInput=${(text) => setTyped((before) => ({ ...before, [field.name]: text }))} />`,
        )}
        ${failure ? html`<${Notice} alert>${failure}<//>` : null}
        <div class="line actions"><button type="submit" class="main" aria-disabled=${busy}>Save</button></div>
      </form>
    <//>`;
}
