// A browser gives up on all the modules if the connection drops while it fetches one, and says nothing.

const RETRY_PAUSE = 2000;

import('./app.js').then(
  (app) => app.start(),
  (error) => {
    document.body.textContent = `The dashboard could not be loaded: ${error.message}`;
    // A failed fetch is a TypeError. Anything else would fail again.
    if (error instanceof TypeError) setTimeout(() => location.reload(), RETRY_PAUSE);
  },
);
