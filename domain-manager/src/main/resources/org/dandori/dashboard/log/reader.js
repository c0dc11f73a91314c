// Fetches the parts of one log, one request at a time.

import { ask } from '../connection/api.js';
import { createStore } from '../connection/store.js';
import { excerptOf, trimmed, withEarlier, withLater } from './excerpt.js';

const PART_BYTES = 64 * 1024;
const MOST_BYTES_KEPT = 1024 * 1024;
const LINK_LIFETIME = 60_000;

async function partOf(reply) {
  return { ...JSON.parse(reply.headers.get('Dandori-Reply')), bytes: new Uint8Array(await reply.arrayBuffer()) };
}

/** `source` names the log. The reader's `state` has its `excerpt`, and the `problem` with the last request. */
export function createReader(source) {
  const state = createStore({});
  const read = (range) => ask('readLog', { ...source, ...range }, { read: partOf });
  let queue = Promise.resolve();

  function update(change) {
    queue = queue
      .then(async () => state.set({ excerpt: await change(state.get().excerpt) }))
      .catch((problem) => state.set({ ...state.get(), problem }));
    return queue;
  }

  async function catchUp(excerpt, isFollowing) {
    if (!excerpt) return excerptOf(await read({ lastBytes: PART_BYTES }));
    const part = await read({ offset: excerpt.end, lastBytes: PART_BYTES });
    const adjoins = part.offset === excerpt.end;
    if (isFollowing()) return adjoins ? trimmed(withLater(excerpt, part), MOST_BYTES_KEPT) : excerptOf(part);
    // Nothing may be taken from under someone who is reading, so the excerpt just stops growing.
    return adjoins && excerpt.end - excerpt.start < MOST_BYTES_KEPT
      ? withLater(excerpt, part)
      : { ...excerpt, size: part.size };
  }

  async function earlier(excerpt) {
    const offset = Math.max(0, excerpt.start - PART_BYTES);
    return excerpt.start > 0 ? withEarlier(excerpt, await read({ offset, length: excerpt.start - offset })) : excerpt;
  }

  async function download(name) {
    const whole = (reply, liftTimeLimit) => {
      liftTimeLimit();
      return reply.blob();
    };
    try {
      const href = URL.createObjectURL(await ask('readLog', source, { read: whole }));
      Object.assign(document.createElement('a'), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME);
    } catch (problem) {
      state.set({ ...state.get(), problem });
    }
  }

  return {
    state,
    download,
    catchUp: (isFollowing) => update((excerpt) => catchUp(excerpt, isFollowing)),
    earlier: () => update(earlier),
    later: () => update(async (excerpt) => withLater(excerpt, await read({ offset: excerpt.end, length: PART_BYTES }))),
    beginning: () => update(async () => excerptOf(await read({ length: PART_BYTES }))),
  };
}
