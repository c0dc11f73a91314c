// The colours and emphasis that a terminal's "select graphic rendition" codes ask for.

export const PLAIN = {};

const RESET = 0;
const EXTENDED = { 38: 'colour', 48: 'background' };
const FROM_PALETTE = 5;
const SWITCHES = {
  1: { bold: true },
  3: { italic: true },
  4: { underline: true },
  22: { bold: false },
  23: { italic: false },
  24: { underline: false },
  39: { colour: null },
  49: { background: null },
};

/** The first code of each run of eight colours, and what it sets. Bright ones look like the others. */
const BASIC = [
  [30, 'colour'],
  [90, 'colour'],
  [40, 'background'],
  [100, 'background'],
];

/** Sixteen named colours, a cube of 216 and 24 greys. */
function fromPalette(index) {
  if (index < 16) return `var(--ansi-${index % 8})`;
  if (index >= 232) return `rgb(${Array(3).fill(8 + 10 * (index - 232))})`;
  const levels = [36, 6, 1].map((weight) => Math.floor((index - 16) / weight) % 6);
  return `rgb(${levels.map((level) => level && 55 + 40 * level)})`;
}

/** The look after a code's parameters, such as `1;31`. */
export function applyCodes(before, parameters) {
  const codes = parameters.replaceAll('::', ':').split(/[;:]/).map(Number);
  let look = before;
  while (codes.length > 0) {
    const code = codes.shift();
    const basic = BASIC.find(([first]) => code >= first && code < first + 8);
    if (code === RESET) {
      look = PLAIN;
    } else if (basic) {
      look = { ...look, [basic[1]]: fromPalette(code - basic[0]) };
    } else if (code in EXTENDED) {
      const colour = codes.shift() === FROM_PALETTE ? fromPalette(codes.shift()) : `rgb(${codes.splice(0, 3)})`;
      look = { ...look, [EXTENDED[code]]: colour };
    } else {
      look = { ...look, ...SWITCHES[code] };
    }
  }
  return look;
}

/** The palette is light, to be read on the viewer's dark ground, so text on any of its colours is dark. */
export const styleOf = ({ colour, background, bold, italic, underline }) => ({
  color: background?.startsWith('var') ? 'var(--log-ground)' : colour,
  backgroundColor: background,
  fontWeight: bold ? 'bold' : null,
  fontStyle: italic ? 'italic' : null,
  textDecoration: underline ? 'underline' : null,
});
