# A table to simulate: 600 independent tasks of five sizes.
name: sweep
tasks:
  - id: "case-{size}-{n}"
    each: {n: {range: 1-120}, size: [200, 300, 500, 800, 1300]}
    run: ./case {size} {n}
    work: "{size}"
