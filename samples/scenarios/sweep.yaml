# A table to simulate: many short, independent tasks.
name: sweep
tasks:
  - {id: "point-{n}", each: {n: {range: 1-200}}, run: "./model {n}", work: 30}
