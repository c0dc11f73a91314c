// Dialogs, and the buttons that ask before they act.

import { readOnly, useAction } from '../connection/polling.js';
import { Trouble } from '../connection/trouble.js';
import { html, useLayoutEffect, useRef, useState } from '../preact.js';
import { Notice } from './basics.js';

const CLOSINGS = ['cancel', 'close'];

/** Open for as long as it is rendered. Closing gives the focus back to what opened it. */
export function Dialog({ title, badges, wide, onClose, children }) {
  const element = useRef();
  const closed = useRef();
  closed.current = onClose;
  useLayoutEffect(() => {
    const dialog = element.current;
    const tell = () => closed.current();
    // Escape sends the first at once, and the second only some time later.
    for (const event of CLOSINGS) dialog.addEventListener(event, tell);
    dialog.showModal();
    return () => {
      for (const event of CLOSINGS) dialog.removeEventListener(event, tell);
      dialog.close();
    };
  }, []);
  return html`
    <dialog ref=${element} class=${wide ? 'wide' : null} aria-label=${title}>
      <div class="line heading">
        <span class="line"><h2>${title}</h2>${badges}</span>
        <button type="button" onClick=${onClose}>Close</button>
      </div>
      <${Trouble} />
      ${children}
    </dialog>`;
}

function Confirmation({ question, answer, request, onClose, children }) {
  const { run, busy, failure } = useAction();
  const [notes, setNotes] = useState(null);
  async function confirm() {
    const reply = await run(...request);
    if (reply?.notes.length === 0) onClose();
    else if (reply) setNotes(reply.notes);
  }
  return html`
    <${Dialog} title=${question} onClose=${onClose}>
      ${notes ? notes.map((note) => html`<${Notice} alert>${note}<//>`) : children}
      ${failure ? html`<${Notice} alert>${failure}<//>` : null}
      ${
        !notes &&
        html`
        <div class="line actions">
          <button type="button" class="main" aria-disabled=${busy} onClick=${confirm}>${answer}</button>
        </div>`
      }
    <//>`;
}

/** A button, shown while `offered`, that makes a `request` (its name and fields) once its `question` is answered. */
export function Action({ offered = true, label, ...confirmation }) {
  const [asking, setAsking] = useState(false);
  return html`
    <div class="unboxed">
      ${offered && !readOnly.get() && html`<button type="button" onClick=${() => setAsking(true)}>${label}</button>`}
      ${asking && html`<${Confirmation} ...${confirmation} onClose=${() => setAsking(false)} />`}
    </div>`;
}
