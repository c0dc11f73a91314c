// Tables that are searched, sorted and paged, by the manager or in the browser.

import { html, useMemo, useState } from '../preact.js';
import { Search, useKeptFocus } from './basics.js';
import { byName, number } from './format.js';

export const PAGE_ROWS = 50;

/** What the user has chosen to see of a table. Any change but turning the page goes back to the first. */
export function useView(initial = {}) {
  const [view, setView] = useState({ search: '', order: null, descending: false, from: 0, ...initial });
  return [view, (changes) => setView((before) => ({ ...before, from: 0, ...changes }))];
}

function Heading({ column, view, onView }) {
  const title = column.unlabelled ? html`<span class="unseen">${column.title}</span>` : column.title;
  if (!column.order || !view) return html`<th scope="col" class=${column.style}>${title}</th>`;
  const sorted = view.order === column.order;
  const direction = view.descending ? 'descending' : 'ascending';
  // A third click goes back to the order that the rows came in.
  const next =
    sorted && view.descending ? { order: null, descending: false } : { order: column.order, descending: sorted };
  return html`
    <th scope="col" class=${column.style} aria-sort=${sorted ? direction : null}>
      <button type="button" onClick=${() => onView(next)}>${title}</button>
    </th>`;
}

/**
 * A column has a `title` and a `cell` function. One that can be sorted by has a name for that `order` and, where the
 * browser sorts, a function for its `value`.
 */
export function Table({ label, columns, rows, rowKey, view, onView }) {
  useKeptFocus();
  return html`
    <div class="scrolls" role="region" aria-label=${label} tabindex="0">
      <table>
        <thead>
          <tr>${columns.map((column) => html`<${Heading} key=${column.title} ...${{ column, view, onView }} />`)}</tr>
        </thead>
        <tbody>
          ${rows.map(
            (row) => html`
            <tr key=${rowKey(row)}>
              ${columns.map((column) => html`<td key=${column.title} class=${column.style}>${column.cell(row)}</td>`)}
            </tr>`,
          )}
        </tbody>
      </table>
    </div>`;
}

export function Pager({ from, matching, onView }) {
  const last = Math.max(0, Math.ceil(matching / PAGE_ROWS) - 1) * PAGE_ROWS;
  const steps = {
    First: 0,
    Previous: Math.max(0, from - PAGE_ROWS),
    Next: Math.min(last, from + PAGE_ROWS),
    Last: last,
  };
  const shown = `${number(from + 1)}–${number(Math.min(matching, from + PAGE_ROWS))} of ${number(matching)}`;
  // A disabled button would drop the focus on reaching the last page.
  const buttons = Object.entries(steps).map(
    ([name, to]) =>
      html`<button type="button" aria-disabled=${to === from} onClick=${() => onView({ from: to })}>${name}</button>`,
  );
  return html`
    <div class="line pager">
      <span class="soft">${matching > 0 ? shown : 'None.'}</span>
      ${last > 0 && html`<span class="line end">${buttons}</span>`}
    </div>`;
}

function arrange(rows, columns, { search, order, descending }, text) {
  const wanted = search.trim().toLowerCase();
  const matching = rows.filter((row) => !wanted || text(row).toLowerCase().includes(wanted));
  const value = columns.find((column) => order && column.order === order)?.value;
  if (!value) return matching;
  const compare = (one, other) => (typeof one === 'number' ? one - other : byName(one, other));
  return matching.sort((one, other) => (descending ? -1 : 1) * compare(value(one), value(other)));
}

/** A table whose rows are all here. `text` gives what a search looks through, and children go beside the search. */
export function LocalTable({ label, columns, rows, rowKey, text, children }) {
  const [view, onView] = useView();
  const matching = useMemo(() => arrange(rows, columns, view, text), [rows, view]);
  const from = Math.min(view.from, Math.max(0, Math.ceil(matching.length / PAGE_ROWS) - 1) * PAGE_ROWS);
  return html`
    <div>
      <div class="line">
        <${Search} label="Search ${label.toLowerCase()}" value=${view.search} onChange=${(search) => onView({ search })} />
        <span class="line end">${children}</span>
      </div>
      <${Pager} from=${from} matching=${matching.length} onView=${onView} />
      <${Table} ...${{ label, columns, rowKey, view, onView }} rows=${matching.slice(from, from + PAGE_ROWS)} />
    </div>`;
}
