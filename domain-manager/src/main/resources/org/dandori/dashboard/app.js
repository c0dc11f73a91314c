// The frame around every page: who is logged in, whether the manager answers, and which page the address names.

import { login, logOut, takeLink, useSession } from './connection/login.js';
import { readOnly } from './connection/polling.js';
import { useRoute } from './connection/route.js';
import { useStore } from './connection/store.js';
import { Trouble } from './connection/trouble.js';
import { AuditPage } from './pages/audit.js';
import { JobPage } from './pages/job.js';
import { JobsPage } from './pages/jobs.js';
import { LoginPage } from './pages/login.js';
import { NodesPage } from './pages/nodes.js';
import { UsagePage } from './pages/usage.js';
import { UsersPage } from './pages/users.js';
import { Empty, useTitle } from './parts/basics.js';
import { keepSelection } from './parts/selection.js';
import { html, render, useEffect, useErrorBoundary, useRef } from './preact.js';

const TABS = { nodes: 'Nodes', jobs: 'Jobs', users: 'Users', usage: 'Usage' };
const ADMINS_TABS = { ...TABS, audit: 'Audit' };

function Page({ route, me }) {
  const [page, name, task, attempt] = route;
  const [fault] = useErrorBoundary((error) => reportError(error));
  if (fault)
    return html`<${Unshown} title="This page failed">Reload it to try again. The fault was: ${fault.message}<//>`;
  switch (page) {
    case 'nodes':
      return html`<${NodesPage} me=${me} opened=${name} />`;
    case 'jobs':
      return html`<${JobsPage} me=${me} />`;
    case 'job':
      return html`<${JobPage} job=${name ?? ''} task=${task} attempt=${Number(attempt)} />`;
    case 'users':
      return html`<${UsersPage} me=${me} />`;
    case 'usage':
      return html`<${UsagePage} me=${me} />`;
    case 'audit':
      return html`<${AuditPage} />`;
    default:
      return html`<${Unshown} title="There is no such page">Choose one above.<//>`;
  }
}

function Unshown({ title, children }) {
  useTitle(title);
  return html`<${Empty} page title=${title}>${children}<//>`;
}

function Header({ page, me }) {
  const current = page === 'job' ? 'jobs' : page;
  return html`
    <header>
      <a class="brand" href="#/nodes"><img src="web/icon.svg" alt="" width="22" height="22" />Dandori</a>
      <nav aria-label="Pages">
        ${Object.entries(me?.admin ? ADMINS_TABS : TABS).map(
          ([tab, name]) => html`<a href="#/${tab}" aria-current=${tab === current ? 'page' : null}>${name}</a>`,
        )}
      </nav>
      ${
        me &&
        html`
        <span id="who">${me.user}${me.admin ? ' (admin)' : ''}${readOnly.get() ? ', read-only' : ''}</span>
        <button type="button" onClick=${logOut}>Log out</button>`
      }
    </header>`;
}

function App() {
  const route = useRoute();
  const { token, ended } = useStore(login);
  const me = useSession(ended ? null : token);
  const main = useRef();
  const place = route[0] === 'job' ? `job/${route[1]}` : route[0];

  // A link that led here has gone with its page, and the keyboard needs somewhere to go on from.
  const arrivedAt = useRef(place);
  useEffect(() => {
    if (arrivedAt.current !== place && document.activeElement === document.body) main.current.focus();
    arrivedAt.current = place;
  }, [place]);

  const content =
    ended || !token
      ? html`<${LoginPage} why=${ended} />`
      : me && html`<${Page} key="${me.user} ${place}" route=${route} me=${me} />`;
  return html`
    <div>
      <${Header} page=${route[0]} me=${me} />
      <main ref=${main} tabindex="-1"><${Trouble} />${content}</main>
    </div>`;
}

export function start() {
  keepSelection();
  takeLink();
  addEventListener('hashchange', takeLink);
  render(html`<${App} />`, document.body);
}
