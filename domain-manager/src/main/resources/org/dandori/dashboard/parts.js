'use strict';
// Small parts of every page. Text only ever becomes text nodes, so nothing a user names or prints is markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.assign(node.style, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const number = value => value.toLocaleString('en', {maximumFractionDigits: 2});
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
const soft = (...children) => html('span', {class: 'soft'}, children);
const grow = () => html('span', {class: 'grow'});
const line = (...children) => html('div', {class: 'line'}, children);
const card = (...children) => html('section', {class: 'card'}, children);
const badge = (style, text = style) => html('span', {class: `badge ${style}`}, text);
const key = (style, text = style) => html('span', {class: 'key'}, html('i', {class: style}), text);
const button = (text, onclick, style) => html('button', {type: 'button', class: style, onclick}, text);
const code = text => html('code', {}, text);
const empty = (title, ...advice) => card(html('div', {class: 'empty'}, html('h2', {}, title), html('p', {}, advice)));
const figure = (label, value, unit) => card(soft(label), html('b', {}, value, unit && html('small', {}, unit)));

function duration(seconds) {
  if (seconds < 10) return `${number(Math.max(0, seconds))} s`;
  const whole = Math.round(seconds);
  const [large, small] = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']].filter(([unit]) => unit <= whole);
  const rest = small ? Math.floor((whole % large[0]) / small[0]) : 0;
  return `${Math.floor(whole / large[0])} ${large[1]}${rest ? ` ${rest} ${small[1]}` : ''}`;
}

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)}${'BKMGT'[power]}`;
}

/** Parts are [style, amount] pairs; the mark is a fraction. */
function meter(total, parts, mark) {
  const percent = fraction => `${100 * Math.min(1, fraction)}%`;
  return html('div', {class: 'meter'},
    parts.filter(([, amount]) => amount > 0).map(([style, amount]) => html('i', {class: style, style: {width: percent(amount / total)}})),
    mark > 0 && html('u', {style: {left: percent(mark)}}));
}

function table(headings, rows) {
  return html('table', {},
    html('tr', {}, headings.map(heading => html('th', {}, heading))),
    rows.map(cells => html('tr', {}, cells.map(cell => html('td', {}, cell)))));
}

const STATES = ['done', 'failed', 'cancelled', 'skipped', 'running', 'suspended', 'waiting'];
const tasksOf = job => STATES.reduce((sum, state) => sum + job.counts[state], 0);
const progress = job => meter(tasksOf(job), STATES.slice(0, -1).map(state => [state, job.counts[state]]));
const tally = job => STATES.filter(state => job.counts[state]).map(state => `${number(job.counts[state])} ${state}`).join(', ');
