# Twelve one-CPU nodes, from four times the reference speed down to half of it.
nodes:
  - {name: fast, count: 2, speed: 4}
  - {name: good, count: 3, speed: 2}
  - {name: plain, count: 4, speed: 1}
  - {name: old, count: 3, speed: 0.5}
