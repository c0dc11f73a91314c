# An unmodified Open MPI program, on whichever nodes have room for its ranks.
tasktable: 1
name: heat
defaults: {strict: true}

tasks:
  - id: compile
    run: mpicc -O2 -o out/heat heat.c
    inputs: [heat.c]
    outputs: [out/heat]

  - id: solve
    run: mpirun out/heat 96 500 out/plate.pgm
    ranks: 2
    inputs: [out/heat]
    outputs: [out/plate.pgm]
