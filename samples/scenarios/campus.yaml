# 10,000 nodes whose owners come and go, and 50,000 tasks.
#   dandori simulate samples/scenarios/campus.yaml --policy fifo
nodes:
  - {name: new, count: 2000, speed: 2, group: new}
  - {name: usual, count: 5000, speed: 1, group: usual}
  - {name: old, count: 3000, speed: 0.5, group: old}
jobs:
  - {table: survey.yaml}
events:
  - {what: owner, every: 8h, for: 45m}
