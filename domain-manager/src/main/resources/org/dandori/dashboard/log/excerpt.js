// The stretch of a log that the browser holds. An excerpt never changes: each function gives a new one.
//
// Its `blocks` are whole lines, drawn once and then left alone, so that scrolling and selections in them last. What
// follows the last newline is `unfinished`, and is read again as it grows.

import { PLAIN } from './colours.js';
import { interpret } from './terminal.js';

const NEWLINE = 10;
const LONGEST_LINE = 64 * 1024;

/** As a stream, so that a letter whose last bytes have not been written yet is left out. */
const decode = (bytes) => new TextDecoder().decode(bytes, { stream: true });

const blockOf = (offset, bytes, look) => ({ offset, ...interpret(decode(bytes), look) });

const isInsideALetter = (byte) => byte >> 6 === 0b10;

/** A part from the middle of a log begins after its first newline, if any text follows that. */
function fromLineStart({ offset, bytes }) {
  const newline = bytes.subarray(0, -1).indexOf(NEWLINE);
  const skipped =
    offset === 0 ? 0 : Math.max(0, newline >= 0 ? newline + 1 : bytes.findIndex((byte) => !isInsideALetter(byte)));
  return { offset: offset + skipped, bytes: bytes.subarray(skipped) };
}

/** A `part` has its `offset` and `bytes`, and the whole log's `size`. */
export function excerptOf(part) {
  const { offset, bytes } = fromLineStart(part);
  return withLater({ start: offset, end: offset, blocks: [], unfinished: new Uint8Array() }, { ...part, bytes });
}

export function withLater(excerpt, { bytes, size }) {
  const joined = new Uint8Array(excerpt.unfinished.length + bytes.length);
  joined.set(excerpt.unfinished);
  joined.set(bytes, excerpt.unfinished.length);
  let finished = joined.lastIndexOf(NEWLINE) + 1;
  if (joined.length - finished > LONGEST_LINE)
    finished = Math.max(
      0,
      joined.findLastIndex((byte) => !isInsideALetter(byte)),
    );
  const offset = excerpt.end - excerpt.unfinished.length;
  const added = finished > 0 ? [blockOf(offset, joined.subarray(0, finished), lookAfter(excerpt))] : [];
  return {
    start: excerpt.start,
    end: excerpt.end + bytes.length,
    size,
    blocks: [...excerpt.blocks, ...added],
    unfinished: joined.subarray(finished),
  };
}

export function withEarlier(excerpt, part) {
  const { offset, bytes } = fromLineStart(part);
  return { ...excerpt, start: offset, blocks: [blockOf(offset, bytes, PLAIN), ...excerpt.blocks] };
}

/** Lets go of the first blocks until about so many bytes are left. */
export function trimmed(excerpt, bytes) {
  const first = excerpt.blocks.findLastIndex((block) => excerpt.end - block.offset >= bytes);
  return first > 0 ? { ...excerpt, start: excerpt.blocks[first].offset, blocks: excerpt.blocks.slice(first) } : excerpt;
}

const lookAfter = (excerpt) => excerpt.blocks.at(-1)?.look ?? PLAIN;

/** Its blocks, and the unfinished line as one more. */
export const blocksToShow = (excerpt) => [
  ...excerpt.blocks,
  blockOf(excerpt.end - excerpt.unfinished.length, excerpt.unfinished, lookAfter(excerpt)),
];
