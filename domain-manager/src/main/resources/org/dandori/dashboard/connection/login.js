// Logging in by a link, staying logged in, and logging out.

import { useEffect, useState } from '../preact.js';
import { request, storedToken, storeToken } from './api.js';
import { readOnly, refreshAll, repeat } from './polling.js';
import { createStore } from './store.js';

const LINK = '#login=';
const WHOLE_TOKEN = /^[\w-]{32}$/;
const WANTED_PAGE = 'wanted';
const ANSWER_SECONDS = 5;

/** `ended` says why the token is of no use, if that is known. */
export const login = createStore({ token: storedToken() });

/** While the manager does not answer: the `problem`, and when it last did (`heard`). Otherwise null. */
export const outage = createStore(null);

// Another tab has logged in or out.
addEventListener('storage', () => storedToken() === login.get().token || login.set({ token: storedToken() }));

/** A link opens in a new tab, which learns from this what was asked for in the old one. */
export function rememberPage() {
  if (location.hash.startsWith('#/')) localStorage.setItem(WANTED_PAGE, location.hash);
}

/** Takes the token out of the address, if it holds one. */
export function takeLink() {
  if (!location.hash.startsWith(LINK)) {
    if (login.get().ended === 'incomplete') login.set({ token: storedToken() });
    return;
  }
  const token = location.hash.slice(LINK.length);
  if (!WHOLE_TOKEN.test(token)) {
    login.set({ token: storedToken(), ended: 'incomplete' });
    return;
  }
  storeToken(token);
  history.replaceState(null, '', localStorage.getItem(WANTED_PAGE) ?? '#/nodes');
  localStorage.removeItem(WANTED_PAGE);
  login.set({ token });
}

export async function logOut() {
  const told = request('logout', { fields: {}, seconds: ANSWER_SECONDS, read: () => 'logged_out' });
  storeToken(null);
  login.set({ token: null, ended: await told.catch(() => 'forgotten') });
}

function answered() {
  if (!outage.get()) return;
  outage.set(null);
  refreshAll();
}

function failed(problem, token, heard) {
  if (token !== storedToken()) return;
  if (problem.kind === 'login') login.set({ token, ended: problem.ended });
  else outage.set({ problem, heard });
}

/** Who the token's holder is now. Asking that is also how the page learns that the manager or the login has gone. */
export function useSession(token) {
  const [session, setSession] = useState(null);
  useEffect(() => {
    outage.set(null);
    if (!token) return undefined;
    let heard = null;
    return repeat(async (isCurrent) => {
      const index = await request('api/v1', { seconds: ANSWER_SECONDS }).catch((error) => ({ problem: error }));
      const { user, admin, problem } = index;
      if (!isCurrent()) return;
      if (problem) return failed(problem, token, heard);
      heard = new Date();
      if (readOnly.get() !== index.readOnly) readOnly.set(index.readOnly);
      setSession((was) => (was?.token === token && was.admin === admin ? was : { token, user, admin }));
      answered();
    });
  }, [token]);
  return session?.token === token ? session : null;
}
