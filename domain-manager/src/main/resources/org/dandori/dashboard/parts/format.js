// Numbers, times and counts in words.

const NUMBERS = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const TIME_UNITS = [
  [86400, 'd'],
  [3600, 'h'],
  [60, 'min'],
  [1, 's'],
];

export const STATES = ['done', 'failed', 'cancelled', 'skipped', 'running', 'suspended', 'waiting'];

export const byName = new Intl.Collator('en', { numeric: true }).compare;
export const sum = (items, part) => items.reduce((total, item) => total + part(item), 0);
export const number = (value) => NUMBERS.format(value);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
export const phrases = (...parts) => parts.filter(Boolean).join(' · ');

/** As exact as the manager's own sentences, which stand beside it. */
export function duration(seconds) {
  if (seconds > 0 && seconds < 0.9995) return `${Math.max(1, Math.round(seconds * 1000))} ms`;
  if (seconds < 59.95) return `${number(Math.max(0, Math.round(seconds * 10) / 10))} s`;
  const whole = Math.round(seconds);
  const [[large, largeName], [small, smallName] = []] = TIME_UNITS.filter(([unit]) => unit <= whole);
  const rest = small ? Math.floor((whole % large) / small) : 0;
  return `${Math.floor(whole / large)} ${largeName}${rest ? ` ${rest} ${smallName}` : ''}`;
}

/** Time summed over CPUs or GPUs, where days would mislead. */
export const hours = (seconds) => (seconds < 3600 ? duration(seconds) : `${number(Math.round(seconds / 360) / 10)} h`);

export const date = (seconds) =>
  new Date(seconds * 1000).toLocaleString('en-GB', {
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });

export function size(bytes) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))}${'BKMGTP'[power]}`;
}

export const taskCount = (job) => sum(STATES, (state) => job.counts[state]);
export const statesOf = (job) => STATES.filter((state) => job.counts[state] > 0);
export const tally = (job) =>
  statesOf(job)
    .map((state) => `${number(job.counts[state])} ${state}`)
    .join(', ');
export const jobTitle = (job) => `Job ${job.id}${job.name ? `: ${job.name}` : ''}`;

/** The state of a task or an attempt, as people read it. */
export const stateName = (state) => (state === 'unfit' ? 'could not start' : state);
