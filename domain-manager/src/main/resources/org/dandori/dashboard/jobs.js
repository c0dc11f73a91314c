'use strict';
// The list of jobs, one job, and one task.

const MOST_JOBS = 200;
const MOST_TASKS = 50;

async function jobsPage() {
  const [latest, unfinished] = await Promise.all([true, false].map(ended => ask('listJobs', {everyone: me.admin, ended, limit: MOST_JOBS})));
  const jobs = [...unfinished.jobs, ...latest.jobs.filter(job => job.ended && !unfinished.jobs.some(other => other.id === job.id))];
  if (!jobs.length) return empty('No jobs yet', 'Start one with ', code('dandori run table.yaml'));
  return card(table(['Job', 'User', 'State', 'Progress', 'Tasks', 'Submitted', 'Time'], jobs.map(job => [
    html('a', {href: `#/job/${job.id}`}, html('b', {}, job.id), ` ${job.name}`), job.user, badge(job.state), progress(job), soft(tally(job)),
    `${duration(Math.round(latest.now - job.submitted))} ago`, duration((job.ended || latest.now) - job.submitted - job.idleSeconds)])));
}

/** The nodes that the chart is narrowed to, and the state whose tasks are listed. */
let jobChoices = {};

async function jobPage(job) {
  if (jobChoices.job !== job) jobChoices = {job, nodes: {}, states: []};
  const choose = changes => () => {
    Object.assign(jobChoices, changes);
    refresh();
  };
  const [chart, why, page] = await Promise.all([
    ask('getChart', {job, ...jobChoices.nodes}), ask('why', {job}), ask('getStatus', {job, states: jobChoices.states, limit: MOST_TASKS})]);
  const summary = chart.summary;
  const open = {task: task => showTask(job, task), row: row => choose({nodes: {firstNode: row.firstNode, nodeCount: row.nodeCount}})()};
  const taskLink = task => html('a', {href: location.hash, onclick: () => open.task(task)}, task);
  const stuck = why.tasks.filter(task => ['waiting', 'suspended', 'failed'].includes(task.state));
  const cancel = () => showForm([html('h1', {}, `Cancel job ${job}?`), html('p', {}, `${summary.name}: ${tally(summary)}.`),
    line(closeButton(), button('Cancel the job', () => act('cancel', {job}), 'main'))]);
  return [
    jobHeading(chart, !summary.ended && button('Cancel job', cancel)),
    chartCard(chart, open, jobChoices.nodes.nodeCount > 0 && button('All nodes', choose({nodes: {}}))),
    boundCard(chart.bound),
    stuck.length > 0 && card(line(html('h2', {}, summary.ended ? 'What went wrong' : 'Why tasks are not running')),
      stuck.map(task => html('p', {}, taskLink(task.task), ' ', badge(task.state), ` ${task.reason}`))),
    card(
      line(html('h2', {}, 'Tasks'), grow(), button('All', choose({states: []}), !jobChoices.states.length && 'main'),
        STATES.filter(state => summary.counts[state]).map(state =>
          button(`${number(summary.counts[state])} ${state}`, choose({states: [state]}), jobChoices.states.includes(state) && 'main'))),
      table(['Task', 'State', 'Node', 'Time', 'Attempts', ''], page.tasks.map(task => {
        const last = task.attempts[task.attempts.length - 1];
        return [taskLink(task.id), badge(task.state), last && last.placements.map(place => place.node).join(', '),
          last && duration((last.end || page.now) - last.start), task.attemptCount, soft(task.reused ? 'reused' : task.reason)];
      })),
      page.next > 0 && html('p', {class: 'soft'}, `The first ${MOST_TASKS}. Any other: `, code(`dandori status ${job}/TASK`))),
  ];
}

function showTask(job, task) {
  showDialog(async () => {
    const [why, page] = await Promise.all([ask('why', {job, task}), ask('getStatus', {job, task, limit: 1})]);
    const status = page.tasks[0];
    const last = status.attempts[status.attempts.length - 1];
    const places = last ? last.placements.slice(0, 4) : [];
    const logs = await Promise.all(places.flatMap((place, rank) => [['out', 'Output'], ['err', 'Errors']].map(async ([stream, title]) => {
      const text = await send('readLog', {job, ...place, stream, lastLines: 200, lastBytes: 65536})
        .then(reply => reply.text(), problem => `(${problem.message})`);
      return text && [html('h2', {}, places.length > 1 ? `${title} of rank ${rank}` : title), html('pre', {}, text)];
    })));
    return [
      line(html('h1', {}, `${job}/${task}`), badge(status.state)),
      html('p', {}, why.tasks[0].reason),
      why.tasks[0].details.map(detail => html('p', {class: 'soft'}, detail)),
      html('div', {style: {marginTop: '12px'}}, logs, last && !logs.some(Boolean) && soft('It has printed nothing.')),
      line(['waiting', 'running', 'suspended'].includes(status.state) && button('Cancel task', () => act('cancel', {job, task})), closeButton()),
    ];
  });
}
