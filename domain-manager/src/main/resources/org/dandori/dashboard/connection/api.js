// Requests to the manager. Every failure is a Problem, whose message is fit to show.

const TOKEN = 'token';
const USUAL_SECONDS = 30;
const UNAUTHORISED = 401;
const BAD_GATEWAY = 502;

const UNANSWERED = {
  silent: 'The manager does not answer. It may be suspended or overloaded, or the network may be down.',
  unreachable: 'The manager cannot be reached. It may be restarting; "dandori domain status" tells.',
  cut: 'The connection is cut: the manager has stopped, or the "dandori dashboard" command or SSH tunnel that carried this page has ended. Start it again.',
};

export class Problem extends Error {
  /** `kind` is `refused`, `login` (with the manager's word for how it `ended`), or one of those that got no answer. */
  constructor(kind, { message = UNANSWERED[kind], status = 0, ended = '' } = {}) {
    super(message);
    Object.assign(this, { kind, status, ended, unanswered: kind in UNANSWERED });
  }
}

/** The token is shared by this address's tabs, and outlasts them. */
export const storedToken = () => localStorage.getItem(TOKEN);
export const storeToken = (token) => (token ? localStorage.setItem(TOKEN, token) : localStorage.removeItem(TOKEN));

async function refusal(reply) {
  if (reply.status === BAD_GATEWAY) return new Problem('unreachable');
  const { message } = await reply.json().catch(() => ({ message: `the manager answered with status ${reply.status}` }));
  const ended = reply.headers.get('Dandori-Login') ?? 'unknown';
  return new Problem(reply.status === UNAUTHORISED ? 'login' : 'refused', { message, status: reply.status, ended });
}

/**
 * Sends `fields`, or without any only asks. `read` takes the reply apart, within the time limit unless it calls the
 * function that it is given.
 */
export async function request(path, { fields, seconds = USUAL_SECONDS, read = (reply) => reply.json() }) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  try {
    const reply = await fetch(path, {
      method: fields ? 'POST' : 'GET',
      headers: { Authorization: `Bearer ${storedToken()}` },
      body: fields && JSON.stringify(fields),
      signal: deadline.signal,
    });
    if (!reply.ok) throw await refusal(reply);
    return await read(reply, () => clearTimeout(timer));
  } catch (error) {
    throw error instanceof Problem ? error : new Problem(deadline.signal.aborted ? 'silent' : 'cut');
  } finally {
    clearTimeout(timer);
  }
}

export const ask = (name, fields = {}, options = {}) => request(`api/v1/${name}`, { fields, ...options });
