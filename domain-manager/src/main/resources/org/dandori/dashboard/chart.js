'use strict';
// A job's heading, Gantt chart and bound, for the dashboard and for reports.

function jobHeading(chart, ...actions) {
  const job = chart.summary;
  const left = job.predictedFinish - job.submitted - chart.length;
  return [
    line(html('h1', {}, `Job ${job.id}: ${job.name}`), badge(job.state), grow(), actions),
    job.problem && html('div', {class: 'notice'}, job.problem),
    html('div', {class: 'figures'},
      figure('Tasks done', number(job.counts.done), `of ${number(tasksOf(job))}`),
      figure(job.ended ? 'Took' : 'Running for', duration(chart.length - job.idleSeconds)),
      !job.ended && left > 0 && figure('Predicted to end in', duration(left)),
      figure('CPU time lost to evictions', duration(job.lostSeconds)),
      figure(`${job.user}'s policy`, (job.policyUsed || job.policy || 'default').split('/').pop())),
  ];
}

function boundCard(bound) {
  const styles = {'critical path': 'done', capacity: 'running', transfers: 'moved', interruptions: 'failed', quota: 'suspended'};
  const style = part => styles[part.cause] || 'lost';
  const total = bound.parts.reduce((sum, part) => sum + part.seconds, 0);
  const shown = bound.parts.filter(part => part.seconds > total / 500);
  return bound.cause && card(
    line(html('h2', {}, 'Where the time went'), grow(), shown.map(part => key(style(part), `${part.cause} ${duration(part.seconds)}`))),
    meter(total, shown.map(part => [style(part), part.seconds])),
    html('p', {class: 'soft', style: {marginTop: '10px'}}, bound.sentence));
}

/** `open` has what a click on a task or on a row of several nodes does; a report has none. */
function chartCard(chart, open, ...actions) {
  if (!chart.rows.length) return empty('Nothing to draw', chart.bound.sentence);
  const summed = chart.rows[0].busy.length > 0;
  const has = state => chart.bars.some(bar => bar.state === state);
  const keys = summed ? soft(`Darker is busier.${open ? ' Click a row for its tasks.' : ''}`) : [
    ['done', 'running', 'failed'].filter(has).map(state => key(state)),
    has('lost') && key('lost', 'stopped or lost'),
    (has('moved') || chart.moves.length > 0) && key('moved'),
    chart.bars.some(bar => bar.pauses.length) && key('suspended'),
    chart.bars.some(bar => bar.critical) && key('critical', 'critical path'),
    chart.planned.length > 0 && key('planned'),
  ];
  return card(line(html('h2', {}, 'Timeline'), actions, grow(), keys), gantt(chart, open));
}

function gantt(chart, open) {
  const width = 1180, left = 170, top = 22;
  const lanes = chart.rows.reduce((sum, row) => sum + row.lanes, 0);
  const lane = Math.max(4, Math.min(28, 520 / lanes));
  const x = seconds => left + (width - left - 4) * seconds / chart.horizon;
  const tops = [top];
  chart.rows.forEach((row, index) => tops.push(tops[index] + Math.max(15, row.lanes * lane + (lane > 12 ? 6 : 2))));
  const height = tops[chart.rows.length];
  const y = item => tops[item.row] + (lane > 12 ? 3 : 1) + item.lane * lane;
  const planHeight = chart.planned.length ? Math.max(1, lane / 9) : 0;
  const barHeight = lane - 1 - (planHeight && planHeight + 2);
  const box = (item, span, tall, style, more) => svg('rect', {
    x: x(span.start), y: y(item), width: Math.max(1, x(span.end) - x(span.start) - 0.7), height: Math.max(1, tall), rx: tall > 8 ? 2.5 : 0, class: style, ...more});
  const hint = (node, text) => fill(node, {}, [svg('title', {}, text)]);
  const cut = (text, letters) => text.length > letters ? `${text.slice(0, letters - 1)}…` : text;

  const step = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400]
    .find(seconds => chart.horizon / seconds <= 10) || 86400 * Math.ceil(chart.horizon / 864000);
  const ticks = Array.from({length: Math.floor(chart.horizon / step) + 1}, (_, index) => [
    svg('line', {x1: x(index * step), x2: x(index * step), y1: top - 4, y2: height}),
    x(index * step) < width - 30 && svg('text', {x: x(index * step), y: 11, 'text-anchor': 'middle'}, index ? duration(index * step) : '0')]);

  const rows = chart.rows.map((row, index) => {
    const middle = (tops[index] + tops[index + 1]) / 2 + 4;
    const part = chart.length / row.busy.length;
    const opens = open && row.busy.length > 0;
    const group = svg('g', opens ? {class: 'opens', onclick: () => open.row(row)} : {},
      svg('line', {x1: 0, x2: width, y1: tops[index], y2: tops[index]}),
      hint(svg('text', {class: 'name', x: 0, y: middle}, cut(row.name, 15)), row.name),
      svg('text', {x: left - 10, y: middle, 'text-anchor': 'end'}, row.detail));
    for (let from = 0, to = 1; from < row.busy.length; to++) {
      if (row.busy[to] !== row.busy[from]) {
        group.append(svg('rect', {class: 'running', x: x(from * part), y: tops[index] + 2, width: x(to * part) - x(from * part),
          height: tops[index + 1] - tops[index] - 3, opacity: row.busy[from], 'shape-rendering': 'crispEdges'}));
        from = to;
      }
    }
    return group;
  });

  const bars = chart.bars.map(bar => {
    const name = bar.count > 1 ? `${number(bar.count)} tasks from ${bar.task}` : bar.task;
    const letters = Math.floor((x(bar.end) - x(bar.start) - 8) / 6);
    const style = `${bar.state}${bar.critical ? ' critical' : ''}${open ? ' opens' : ''}`;
    return [
      hint(box(bar, bar, barHeight, style, open && {onclick: () => open.task(bar.task)}),
        `${name}: ${bar.state}, ${duration(bar.end - bar.start)}${bar.note && `\n${bar.note}`}`),
      bar.pauses.map(pause => hint(box(bar, pause, barHeight, 'suspended'), `${name}: suspended for ${duration(pause.end - pause.start)}`)),
      barHeight >= 12 && letters >= 4 && svg('text', {class: 'label', x: x(bar.start) + 5, y: y(bar) + barHeight / 2 + 3.5}, cut(name, letters))];
  });
  const plans = chart.planned.map(plan =>
    hint(box(plan, plan, planHeight, 'planned', {y: y(plan) + barHeight + 1.5}), `${plan.task}: planned`));
  const moves = chart.moves.map(move => {
    const from = chart.bars[move.from], to = chart.bars[move.to];
    const [x1, y1, x2, y2] = [x(from.end), y(from) + barHeight / 2, x(to.start), y(to) + barHeight / 2];
    return [svg('path', {d: `M${x1},${y1} C${x1 + 22},${y1} ${x2 - 22},${y2} ${x2},${y2}`}), svg('circle', {cx: x2, cy: y2, r: 3})];
  });
  const now = chart.horizon > chart.length && svg('line', {class: 'now', x1: x(chart.length), x2: x(chart.length), y1: top - 4, y2: height});
  return svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${height + 2}`, role: 'img', 'aria-label': 'Tasks on nodes over time'},
    ticks, rows, plans, bars, moves, now);
}
