# A table to simulate: index, align 24 samples of three sizes, call each, merge.
name: pipeline
tasks:
  - {id: index, run: ./index, work: 240}
  - id: "align-{size}-{n}"
    each: {size: [120, 400, 1500], n: {range: 1-8}}
    run: ./align {size} {n}
    work: "{size}"
    after: [index]
    migrate: checkpoint
  - id: "call-{size}-{n}"
    each: {size: [120, 400, 1500], n: {range: 1-8}}
    run: ./call {size} {n}
    work: 90
    after: ["align-{size}-{n}"]
  - {id: merge, run: ./merge, work: 300, after: ["call-*"]}
