// Turns what a program printed into what a terminal would have been left showing, a line at a time.

import { applyCodes } from './colours.js';

const ESCAPE = String.fromCharCode(0x1b);
const BELL = String.fromCharCode(0x07);

/** A command with its parameters, a window title or link, any other escape, a control character, or plain text. */
const TOKEN = new RegExp(
  [
    `${ESCAPE}\\[(?<parameters>[0-?]*)[ -/]*(?<command>[@-~]|$)`,
    `${ESCAPE}\\][^${BELL}${ESCAPE}\\n]*${BELL}?`,
    `${ESCAPE}[ -/]*[0-~]?`,
    '(?<text>[\\t\\P{Cc}]+)',
    '(?<control>\\p{Cc})',
  ].join('|'),
  'gu',
);

/** The line that is being written, in which a progress bar goes back and writes over itself. */
class Line {
  cells = [];
  column = 0;

  write(text, look) {
    for (const letter of text) this.cells[this.column++] = { letter, look };
  }

  /** Whatever would reach beyond the line, such as moving up, is left out. */
  obey(command, parameters) {
    if (command === 'K') this.erase(parameters);
    else if (command === 'G') this.column = Math.min(this.cells.length, Math.max(0, Number(parameters) - 1 || 0));
    else if (command === '\r') this.column = 0;
    else if (command === '\b') this.column = Math.max(0, this.column - 1);
  }

  erase(part) {
    if (part === '1') this.cells.fill(undefined, 0, this.column + 1);
    else this.cells.length = part === '2' ? 0 : Math.min(this.cells.length, this.column);
  }

  /** Neighbouring letters that look alike become one run. */
  appendTo(runs, plain) {
    for (const { letter, look } of Array.from(this.cells, (cell) => cell ?? { letter: ' ', look: plain })) {
      if (runs.at(-1)?.look === look) runs.at(-1).text += letter;
      else runs.push({ text: letter, look });
    }
  }
}

/** Gives `runs` of text that each have one look, and the `look` that the text leaves for what follows it. */
export function interpret(printed, initialLook) {
  const runs = [];
  let look = initialLook;
  let line = new Line();
  for (const { groups } of printed.matchAll(TOKEN)) {
    const { text, control, command, parameters } = groups;
    if (text) line.write(text, look);
    else if (command === 'm') look = applyCodes(look, parameters);
    else if (control === '\n') {
      line.cells.push({ letter: '\n', look });
      line.appendTo(runs, look);
      line = new Line();
    } else line.obey(command ?? control, parameters);
  }
  line.appendTo(runs, look);
  return { runs, look };
}
