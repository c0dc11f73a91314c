// What is shown in place of any page while there is no login that works.

import { rememberPage } from '../connection/login.js';
import { Empty, useTitle } from '../parts/basics.js';
import { html, useEffect } from '../preact.js';

const ENDINGS = {
  expired: ['Your login has expired', 'A link lasts 12 hours at most.'],
  revoked: ['Your login was revoked', 'If the command is refused too, ask an admin for a new invite.'],
  replaced: ['Newer links have replaced this one', 'Only your latest 20 work.'],
  logged_out: ['You have logged out', 'The link that you used no longer works.'],
  forgotten: [
    'You have logged out of this browser',
    'The manager could not be told, so the link itself works until it expires.',
  ],
  incomplete: [
    'This link is cut short',
    'Part of it was lost in copying, perhaps where the line wrapped. Copy all of it.',
  ],
  unknown: ['The manager does not know this link', 'It is mistyped, very old, or for another domain.'],
};

export function LoginPage({ why }) {
  const [title, explanation] = ENDINGS[why] ?? ['Log in', ''];
  useTitle(title);
  useEffect(rememberPage);
  return html`
    <${Empty} page title=${title}>
      Run <code>dandori dashboard</code> and open the link that it prints. ${explanation}
    <//>`;
}
