name: descent
tasks:
  - id: fit-{rate}-{steps}
    each: {rate: [0.01, 0.1, 0.9], steps: [10, 100]}
    run: awk -v rate={rate} -v steps={steps} -f descend.awk > fits/{rate}-{steps}.txt
    inputs: [descend.awk]
    outputs: ["fits/{rate}-{steps}.txt"]
