# Counts the primes below ten billion (there are 455052511) in one task that can change nodes on the way.
tasktable: 1
name: primes

tasks:
  - id: count
    run: [java, Primes.java, 100]     # in blocks of a hundred million
    inputs: [Primes.java]
    work: 40
    migrate: checkpoint
    checkpointEvery: 15s              # what a dead node can cost
