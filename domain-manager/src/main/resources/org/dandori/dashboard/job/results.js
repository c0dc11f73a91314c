// A sweep's values and metrics, a row a task, as `dandori results` has them.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { Card } from '../parts/basics.js';
import { duration, number, size, taskCount } from '../parts/format.js';
import { LocalTable } from '../parts/table.js';
import { html } from '../preact.js';

const PAUSE = 10_000;

function cellsOf(metrics, prefix = '') {
  return Object.entries(metrics).flatMap(([name, value]) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? cellsOf(value, `${prefix}${name}.`)
      : [[prefix + name, typeof value === 'string' ? value : JSON.stringify(value)]],
  );
}

async function load(job) {
  const { rows } = await ask('listResults', { job });
  return rows.map((row) => ({
    ...row,
    values: new Map(Object.entries(row.values)),
    metrics: new Map(cellsOf(JSON.parse(row.metrics || '{}'))),
  }));
}

/** A column of numbers is sorted as numbers, with the rows that have none first. */
function namedColumns(rows, part) {
  const names = new Set(rows.flatMap((row) => [...row[part].keys()]));
  return [...names].map((name) => {
    const cell = (row) => row[part].get(name) ?? '';
    const numberOf = (row) => (cell(row) === '' || Number.isNaN(Number(cell(row))) ? null : Number(cell(row)));
    const numeric = rows.every((row) => numberOf(row) !== null || ['', 'NaN', 'null'].includes(cell(row)));
    return {
      title: part === 'values' ? `{${name}}` : name,
      order: `${part}.${name}`,
      value: numeric ? (row) => numberOf(row) ?? -Number.MAX_VALUE : cell,
      cell,
      style: numeric ? 'number' : '',
    };
  });
}

const figure = (title, name, format) => ({
  title,
  order: name,
  value: (row) => row[name] ?? -1,
  cell: (row) => (row[name] ? format(row[name]) : ''),
  style: 'number',
});

/** Shown once a task has reported metrics. */
export function Results({ summary, link }) {
  const { data: rows } = usePoll(() => load(summary.id), [summary.id, summary.state], PAUSE);
  if (!rows?.some((row) => row.metrics.size > 0)) return null;
  const columns = [
    { title: 'Task', order: 'id', value: (row) => row.id, cell: (row) => link(row.id), style: 'name' },
    ...namedColumns(rows, 'values'),
    figure('Time', 'seconds', duration),
    figure('Peak memory', 'peakMemory', size),
    ...namedColumns(rows, 'metrics'),
  ];
  return html`
    <${Card} title="Results">
      <${LocalTable} label="Results" columns=${columns} rows=${rows} rowKey=${(row) => row.id}
        text=${(row) => [row.id, ...row.values.values(), ...row.metrics.values()].join(' ')}>
        ${
          taskCount(summary) > rows.length &&
          html`<span class="soft">The first ${number(rows.length)} tasks; <code>dandori results ${summary.id}</code> has all.</span>`
        }
      <//>
    <//>`;
}
