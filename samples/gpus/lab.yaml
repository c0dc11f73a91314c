nodes:
  - name: new
    cpus: 16
    gpus: [{model: NVIDIA GeForce RTX 4090, memory: 24G, speed: 4}]
  - name: old
    cpus: 8
    gpus: [{model: NVIDIA GeForce GTX 1080 Ti, memory: 11G, speed: 1, count: 2}]
