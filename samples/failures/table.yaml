name: failures
tasks:
  # The third of these fails.
  - id: fit-{n}
    each: {n: {range: 1-4}}
    run: test {n} -ne 3 && echo "fit {n} converged" > fits/{n}.txt
    outputs: ["fits/{n}.txt"]
    uses: {solver: 1}

  # tail keeps all of a line in memory, and this one has 150 MB.
  - id: hungry
    run: (head -c 150000000 /dev/zero; sleep 2) | tail | wc -c
    strict: true
    memory: 64M
    memoryMax: 1G

  - id: summary
    afterAny: ["fit-*"]
    run: (cat fits/*.txt; echo "missing:" $DANDORI_UNSUCCESSFUL) > summary.txt
    inputs: ["fits/*.txt"]
    outputs: [summary.txt]
