# Two people share a lab whose owners come and go, with estimates that are off.
#   dandori simulate samples/scenarios/shared-lab.yaml --seeds 1-10 --out charts
domain: lab.yaml
policies: [auto, heft, ordered, fifo]
users:
  - {name: ana}
  - {name: bo, maxCpus: 6}
jobs:
  - {table: pipeline.yaml, user: ana, count: 2, every: 10m, workError: 2}
  - {table: sweep.yaml, user: bo, at: 3m}
speedError: 1.2
events:
  - {what: owner, nodes: "plain-*", every: 30m, for: 10m}
  - {what: fail, nodes: good-1, at: 8m, for: 5m}
  - {what: slow, nodes: good-2, at: 12m, factor: 4}
  - {what: join, nodes: fast-2, at: 5m}
