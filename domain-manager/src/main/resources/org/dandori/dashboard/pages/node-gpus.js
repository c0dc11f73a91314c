// A node's GPUs, one to a row.

import { number, size } from '../parts/format.js';
import { Table } from '../parts/table.js';
import { html } from '../preact.js';

const percent = (value) => (value == null ? '' : `${number(value)}%`);
const memoryOf = (gpu) => (gpu.memory > 0 ? `${size(gpu.use.usedMemory)} of ${size(gpu.memory)}` : '');

const COLUMNS = [
  { title: 'GPU', cell: (gpu) => gpu.place, style: 'number' },
  { title: 'Model', cell: (gpu) => gpu.model || 'unknown' },
  { title: 'Memory used', cell: memoryOf, style: 'number' },
  { title: 'Busy', cell: (gpu) => percent(gpu.use.percent), style: 'number' },
  { title: 'Held by tasks', cell: (gpu) => percent(Math.round(100 * (1 - gpu.offer.freeShare))), style: 'number' },
  { title: 'Note', cell: (gpu) => gpu.use.withheld && `not given out: ${gpu.use.withheld}`, style: 'soft prose' },
];

export function NodeGpus({ node }) {
  const { gpuDevices, gpuProblem } = node.inventory;
  const rows = node.gpus.map((gpu, place) => ({ ...gpuDevices[place], ...gpu, place }));
  return html`
    ${gpuProblem && html`<p>${gpuProblem}</p>`}
    ${rows.length > 0 && html`<${Table} label="Its GPUs" columns=${COLUMNS} rows=${rows} rowKey=${(gpu) => gpu.place} />`}`;
}
