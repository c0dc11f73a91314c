# A table to simulate: 50,000 independent tasks of five sizes.
name: survey
tasks:
  - id: "field-{size}-{n}"
    each: {n: {range: 1-10000}, size: [200, 300, 500, 800, 1300]}
    run: ./survey {size} {n}
    work: "{size}"
