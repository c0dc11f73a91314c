// Keeping what a component shows fresh, and doing what its user asks.

import { useEffect, useState } from '../preact.js';
import { ask } from './api.js';
import { createStore } from './store.js';

const USUAL_PAUSE = 1500;
const ACTION_SECONDS = 10;

const refreshes = createStore();

/** Whether the login is a token that may change nothing. */
export const readOnly = createStore(false);

/** Makes everything on the page ask again now. */
export const refreshAll = () => refreshes.set();

document.addEventListener('visibilitychange', () => document.hidden || refreshAll());

/** Calls `work` over and over until the returned function is called. Slow work is done less often, and none while hidden. */
export function repeat(work, pause = USUAL_PAUSE) {
  let timer = 0;
  let latest = 0;
  async function once() {
    clearTimeout(timer);
    const mine = ++latest;
    const isCurrent = () => mine === latest;
    const began = performance.now();
    await work(isCurrent);
    const rest = Math.max(pause, Math.min(3 * (performance.now() - began), 4 * pause));
    if (isCurrent() && !document.hidden) timer = setTimeout(once, rest);
  }
  const unsubscribe = refreshes.subscribe(once);
  once();
  return () => {
    latest++;
    clearTimeout(timer);
    unsubscribe();
  };
}

/** The latest `data` that `load` gave, which stays while it fails or `inputs` change, and the `problem` if it fails. */
export function usePoll(load, inputs, pause) {
  const [state, setState] = useState({});
  useEffect(
    () =>
      repeat(async (isCurrent) => {
        const outcome = await load().then(
          (data) => ({ data, problem: null }),
          (problem) => ({ problem }),
        );
        if (isCurrent()) setState((before) => ({ ...before, ...outcome }));
      }, pause),
    inputs,
  );
  return state;
}

/** `run` makes one request that changes something, and gives its reply, or nothing if there is a `failure` to show. */
export function useAction() {
  const [state, setState] = useState({ busy: false, failure: '' });
  async function run(name, fields) {
    if (state.busy) return null;
    setState({ busy: true, failure: '' });
    try {
      const reply = await ask(name, fields, { seconds: ACTION_SECONDS });
      setState({ busy: false, failure: '' });
      return reply;
    } catch (problem) {
      const doubt = problem.unanswered ? ' This may or may not have been done.' : '';
      setState({ busy: false, failure: problem.message + doubt });
      return null;
    } finally {
      refreshAll();
    }
  }
  return { ...state, run };
}
