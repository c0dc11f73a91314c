// A report is the job's page, standing still.
const reported = JSON.parse(document.getElementById('chart').textContent);
document.title = `Job ${reported.summary.id}: ${reported.summary.name}`;
fill(document.querySelector('main'), {}, [jobHeading(reported, soft(tally(reported.summary))), chartCard(reported), boundCard(reported.bound)]);
