// Draws a chart's rows, bars and moves, one pixel to a unit.

import { duration, number, stateName } from '../parts/format.js';
import { html } from '../preact.js';

const AXIS_HEIGHT = 22;
const LETTER_WIDTH = 7;
const TICK_WIDTH = 70;
const NARROW = 640;
const TICK_SECONDS = [
  0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200,
];
const DAY = 86400;

const cut = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);

/** Where things go. */
function measure(chart, width) {
  const narrow = width < NARROW;
  const left = narrow ? 76 : 190;
  const lanes = chart.rows.reduce((total, row) => total + row.lanes, 0);
  const lane = Math.max(4, Math.min(28, 520 / lanes));
  const margin = lane > 12 ? 3 : 1;
  const tops = [AXIS_HEIGHT];
  for (const row of chart.rows) tops.push(tops.at(-1) + Math.max(16, row.lanes * lane + 2 * margin));
  const planHeight = chart.planned.length > 0 ? Math.max(1, lane / 9) : 0;
  return {
    width,
    narrow,
    left,
    tops,
    planHeight,
    height: tops.at(-1),
    barHeight: Math.max(1, lane - 1 - (planHeight && planHeight + 2)),
    x: (seconds) => left + ((width - left - 4) * seconds) / chart.horizon,
    y: (item) => tops[item.row] + margin + item.lane * lane,
  };
}

const box = ({ x }, span, top, height) => ({
  x: x(span.start),
  y: top,
  width: Math.max(2, x(span.end) - x(span.start) - 0.7),
  height,
  rx: height > 8 ? 2.5 : 0,
});

const upright = ({ x, height }, seconds) => ({ x1: x(seconds), x2: x(seconds), y1: AXIS_HEIGHT - 4, y2: height });

function ticks(frame, horizon) {
  const least = horizon / ((frame.width - frame.left) / TICK_WIDTH);
  const step = TICK_SECONDS.find((seconds) => seconds >= least) ?? DAY * Math.ceil(least / DAY);
  return Array.from(
    { length: Math.floor(horizon / step) + 1 },
    (_, index) => html`
    <g>
      <line ...${upright(frame, index * step)} />
      ${
        frame.x(index * step) < frame.width - 30 &&
        html`
        <text x=${frame.x(index * step)} y="12" text-anchor="middle">${index ? duration(index * step) : '0'}</text>`
      }
    </g>`,
  );
}

/** Neighbouring steps that were equally busy become one rectangle. */
function busySpans(busy, length) {
  const spans = [];
  busy.forEach((level, step) => {
    if (spans.at(-1)?.level !== level) spans.push({ level, start: (step * length) / busy.length });
    spans.at(-1).end = ((step + 1) * length) / busy.length;
  });
  return spans;
}

function nodeRow(frame, chart, index, onNarrow) {
  const row = chart.rows[index];
  const [top, bottom] = frame.tops.slice(index, index + 2);
  const middle = (top + bottom) / 2 + 4;
  const opens = onNarrow && row.busy.length > 0;
  return html`
    <g key=${row.name} class=${opens ? 'opens' : null} onClick=${opens ? () => onNarrow(row) : null}>
      <line x1="0" x2=${frame.width} y1=${top} y2=${top} />
      <text class="name" x="0" y=${middle}>${cut(row.name, frame.narrow ? 10 : 15)}<title>${row.name}</title></text>
      ${!frame.narrow && html`<text x=${frame.left - 10} y=${middle} text-anchor="end">${row.detail}</text>`}
      ${busySpans(row.busy, chart.length).map(
        (span) => html`
        <rect class="running" x=${frame.x(span.start)} y=${top + 2} width=${frame.x(span.end) - frame.x(span.start)}
          height=${bottom - top - 3} opacity=${span.level} shape-rendering="crispEdges" />`,
      )}
    </g>`;
}

function attemptBar(frame, bar, onOpen) {
  const name = bar.count > 1 ? `${number(bar.count)} tasks from ${bar.task}` : bar.task;
  const attempt = bar.count === 1 && bar.attempt > 1 ? `, attempt ${bar.attempt}` : '';
  const place = box(frame, bar, frame.y(bar), frame.barHeight);
  const letters = Math.floor((place.width - 8) / LETTER_WIDTH);
  const labelled = bar.pauses.length === 0 && place.height >= 13 && letters >= Math.min(4, name.length);
  return html`
    <g class=${onOpen ? 'opens' : null} onClick=${onOpen ? () => onOpen(bar) : null}>
      <rect class="${bar.state}${bar.critical ? ' critical' : ''}" ...${place}>
        <title>${`${name}${attempt}: ${stateName(bar.state)}, ${duration(bar.seconds)}${bar.note && `\n${bar.note}`}`}</title>
      </rect>
      ${bar.pauses.map(
        (pause) => html`
        <rect class="suspended" ...${box(frame, pause, place.y, place.height)}>
          <title>${name}: suspended for ${duration(pause.end - pause.start)}</title>
        </rect>`,
      )}
      ${labelled && html`<text class="label" x=${place.x + 5} y=${place.y + place.height / 2 + 4}>${cut(name, letters)}</text>`}
    </g>`;
}

function moveCurve({ x, y, barHeight }, from, to) {
  const [x1, y1, x2, y2] = [x(from.end), y(from) + barHeight / 2, x(to.start), y(to) + barHeight / 2];
  return html`<g><path d="M${x1},${y1} C${x1 + 22},${y1} ${x2 - 22},${y2} ${x2},${y2}" /><circle cx=${x2} cy=${y2} r="3" /></g>`;
}

export function Gantt({ chart, width, onNarrow, onOpen }) {
  const frame = measure(chart, width);
  return html`
    <svg class="chart" width=${width} height=${frame.height + 2} role="img"
      aria-label="Tasks on nodes over time. The list of tasks below gives the same in words.">
      <g>${ticks(frame, chart.horizon)}</g>
      <g>${chart.rows.map((_, index) => nodeRow(frame, chart, index, onNarrow))}</g>
      <g>
        ${chart.planned.map(
          (plan) => html`
          <rect class="planned" ...${box(frame, plan, frame.y(plan) + frame.barHeight + 1.5, frame.planHeight)}>
            <title>${plan.task}: planned</title>
          </rect>`,
        )}
      </g>
      <g>${chart.bars.map((bar) => attemptBar(frame, bar, onOpen))}</g>
      <g>${chart.moves.map((move) => moveCurve(frame, chart.bars[move.from], chart.bars[move.to]))}</g>
      <g>
        ${chart.retries.map(
          (gap) => html`
          <line class="retried" ...${upright(frame, gap.at)}>
            <title>retried${gap.seconds > 0 ? `, after it had lain ended for ${duration(gap.seconds)}` : ''}</title>
          </line>`,
        )}
      </g>
      ${chart.horizon > chart.length && html`<line class="now" ...${upright(frame, chart.length)} />`}
    </svg>`;
}
