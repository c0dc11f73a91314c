// Who changed what, for admins.

import { ask } from '../connection/api.js';
import { usePoll } from '../connection/polling.js';
import { Failure, isPending, Pending } from '../connection/trouble.js';
import { Card, Search, useTitle } from '../parts/basics.js';
import { date } from '../parts/format.js';
import { PAGE_ROWS, Table } from '../parts/table.js';
import { html, useState } from '../preact.js';

const PAUSE = 5000;
const FILTERS = { who: 'Who', action: 'Action', subject: 'Subject' };

const details = (entry) =>
  Object.entries(entry.details)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');

const COLUMNS = [
  { title: 'Number', cell: (entry) => entry.number, style: 'number' },
  { title: 'Time', cell: (entry) => date(entry.time) },
  { title: 'Who', cell: (entry) => html`<b>${entry.who}</b> <span class="soft">${entry.via}</span>` },
  { title: 'Action', cell: (entry) => entry.action },
  { title: 'Subject', cell: (entry) => entry.subject },
  { title: 'Details', cell: details, style: 'soft' },
];

export function AuditPage() {
  // `starts` has where each page began that was turned to, so that the way back is known.
  const [{ filters, starts }, setView] = useState({ filters: {}, starts: [] });
  const poll = usePoll(
    () => ask('listAudit', { ...filters, before: starts.at(-1) ?? 0, limit: PAGE_ROWS }),
    [filters, starts],
    PAUSE,
  );
  useTitle('Audit');
  if (isPending(poll)) return html`<${Pending} problem=${poll.problem} />`;

  const { entries, next } = poll.data;
  const turn = (name, possible, to) => html`
    <button type="button" aria-disabled=${!possible} onClick=${() => possible && setView({ filters, starts: to })}>
      ${name}
    </button>`;
  return html`
    <div>
      <div class="line heading"><h1>Audit</h1></div>
      <${Failure} problem=${poll.problem} />
      <${Card}>
        <div class="line">
          ${Object.entries(FILTERS).map(
            ([field, label]) => html`
            <${Search} key=${field} label=${label} value=${filters[field] ?? ''}
              onChange=${(text) => setView({ filters: { ...filters, [field]: text }, starts: [] })} />`,
          )}
        </div>
        <div class="line pager">
          <span class="soft">${entries.length > 0 ? 'The newest come first.' : 'None. A filter takes a whole name.'}</span>
          <span class="line end">
            ${turn('Newer', starts.length > 0, starts.slice(0, -1))}
            ${turn('Older', next > 0 && next !== starts.at(-1), [...starts, next])}
          </span>
        </div>
        <${Table} label="Audit log" columns=${COLUMNS} rows=${entries} rowKey=${(entry) => entry.number} />
      <//>
    </div>`;
}
