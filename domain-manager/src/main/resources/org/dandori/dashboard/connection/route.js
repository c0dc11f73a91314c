// Pages and their dialogs are named in the address's fragment, so that each can be bookmarked.

import { useLayoutEffect, useState } from '../preact.js';

export const linkTo = (...parts) => `#/${parts.map(encodeURIComponent).join('/')}`;

export const goTo = (...parts) => location.assign(linkTo(...parts));

/** Goes there without leaving a step for the Back button. */
export const switchTo = (...parts) => location.replace(linkTo(...parts));

function currentRoute() {
  const [, page, ...rest] = location.hash.split('/');
  try {
    return [page || 'nodes', ...rest.map(decodeURIComponent)];
  } catch {
    return [page, ...rest];
  }
}

/** The page's name, and then what it shows. */
export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const changed = () => setRoute(currentRoute());
    addEventListener('hashchange', changed);
    return () => removeEventListener('hashchange', changed);
  }, []);
  return route;
}
