// A value that lives outside the components, and that they can follow.

import { useLayoutEffect, useState } from '../preact.js';

export function createStore(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useStore(store) {
  const [, setValue] = useState(store.get());
  useLayoutEffect(() => store.subscribe(setValue), [store]);
  return store.get();
}
