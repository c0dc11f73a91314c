# The first task makes an image from this machine's BusyBox, and the others run in it.
tasks:
  - id: build
    run: sh make-image.sh tools.tar
    outputs: [tools.tar]

  - id: greet-{name}
    each: {name: [alice, bob]}
    image: tools.tar
    run: greet {name} > {name}.txt
    outputs: ["{name}.txt"]
