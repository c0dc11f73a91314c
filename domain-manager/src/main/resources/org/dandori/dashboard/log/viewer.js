// One stream of one attempt's output.

import { repeat } from '../connection/polling.js';
import { useStore } from '../connection/store.js';
import { Failure } from '../connection/trouble.js';
import { size } from '../parts/format.js';
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from '../preact.js';
import { PLAIN, styleOf } from './colours.js';
import { blocksToShow } from './excerpt.js';
import { createReader } from './reader.js';

const NEAR = 4;

const runOf = ({ text, look }) => (look === PLAIN ? text : html`<span style=${styleOf(look)}>${text}</span>`);

const Block = ({ block }) => useMemo(() => html`<span>${block.runs.map(runOf)}</span>`, [block]);

/** Stays at the end while following, and otherwise on the lines that are being read. */
function Lines({ title, excerpt, following, onFollow, frame }) {
  const before = useRef({ top: 0, height: 0 });
  const scrolled = () => {
    const { scrollTop, scrollHeight, clientHeight } = frame.current;
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR;
    if (scrollTop < before.current.top && !atEnd) onFollow(false);
    else if (scrollTop > before.current.top && atEnd && excerpt.end >= excerpt.size) onFollow(true);
    before.current.top = scrollTop;
  };
  useLayoutEffect(() => {
    const lines = frame.current;
    const { start, end, height, top } = before.current;
    // A scroll's event may not have arrived yet.
    const justLeft = lines.scrollTop < top && lines.scrollHeight >= height;
    if (justLeft) onFollow(false);
    else if (following) lines.scrollTop = lines.scrollHeight;
    if (!following && excerpt.start < start && excerpt.end === end) lines.scrollTop += lines.scrollHeight - height;
    before.current = { start: excerpt.start, end: excerpt.end, height: lines.scrollHeight, top: lines.scrollTop };
  }, [excerpt, following]);
  const blocks = blocksToShow(excerpt).map((block) => html`<${Block} key=${block.offset} block=${block} />`);
  return html`<pre ref=${frame} role="region" aria-label=${title} tabindex="0" onScroll=${scrolled}>${blocks}</pre>`;
}

function extent({ start, end, size: whole }) {
  if (whole === 0) return 'Nothing printed.';
  if (start === 0 && end >= whole) return `All ${size(whole)}.`;
  if (end >= whole) return `The last ${size(end - start)} of ${size(whole)}.`;
  return start === 0
    ? `The first ${size(end)} of ${size(whole)}.`
    : `From ${size(start)} to ${size(end)} of ${size(whole)}.`;
}

/** `live` while the attempt may print more. `file` names a download. */
export function LogViewer({ title, source, live, file }) {
  const reader = useMemo(() => createReader(source), []);
  const { excerpt, problem } = useStore(reader.state);
  const [following, setFollowing] = useState(true);
  const isFollowing = useRef();
  isFollowing.current = following;
  const frame = useRef();

  const keepsAsking = live || Boolean(problem);
  useEffect(() => {
    const catchUp = () => reader.catchUp(() => isFollowing.current);
    if (keepsAsking) return repeat(catchUp);
    catchUp();
    return undefined;
  }, [keepsAsking, following]);

  const goBack = (load) => async () => {
    setFollowing(false);
    await load();
  };
  const toBeginning = async () => {
    await reader.beginning();
    frame.current?.scrollTo(0, 0);
  };
  const step = (name, possible, onClick) =>
    html`<button type="button" aria-disabled=${!possible} onClick=${() => possible && onClick()}>${name}</button>`;
  const printed = excerpt?.size > 0;
  return html`
    <section class="log">
      <div class="line">
        <h3>${title}</h3>
        <span class="soft">${excerpt && extent(excerpt)}</span>
        ${
          printed &&
          html`
          <span class="line end">
            ${step('Beginning', excerpt.start > 0, goBack(toBeginning))}
            ${step('Earlier lines', excerpt.start > 0, goBack(reader.earlier))}
            ${step('Later lines', excerpt.end < excerpt.size, reader.later)}
            <button type="button" onClick=${() => reader.download(file)}>Download</button>
            <label><input type="checkbox" checked=${following} onChange=${() => setFollowing(!following)} />Follow</label>
          </span>`
        }
      </div>
      <${Failure} problem=${problem} />
      ${printed && html`<${Lines} ...${{ title, excerpt, following, frame }} onFollow=${setFollowing} />`}
    </section>`;
}
