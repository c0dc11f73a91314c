name: gpus
defaults:
  # Put your own program here. This one only says what it was given.
  run: 'echo "$DANDORI_TASK has $DANDORI_GPU_SHARE of GPU $CUDA_VISIBLE_DEVICES on $DANDORI_NODE"'
tasks:
  - id: train-large
    gpuMemory: 20G
    work: 3600
  - id: train-small
    gpus: 1
    work: 600
  - id: score-{fold}
    each: {fold: {range: 1-8}}
    after: ["train-*"]
    gpus: 0.25
    gpuMemory: 2G
    work: 120
