# A fractal over the sea, rendered in tiles of very unequal cost and joined into out/picture-2240.png.
# Printed by: java -cp out/classes render.Render table 2240 6
tasktable: 1
name: render

x-tile: &tile
  id: tile-{n}
  kind: render-tile
  run: [java, -XX:+UseSerialGC, -Xmx200m, -cp, out/classes, render.Render, tile, 2240, 6, "{n}"]
  inputs: [out/classes]           # compile outputs this, so every tile waits for it
  outputs: ["out/tiles-2240/{n}.rgb"]

tasks:
  - id: compile
    run: [javac, -d, out/classes, Render.java, Scene.java, Bulb.java, Vector.java]
    inputs: [Render.java, Scene.java, Bulb.java, Vector.java]
    outputs: [out/classes]

  # work: the arithmetic counted on a sample of the tile's rays. order: the heaviest first.
  - {<<: *tile, each: {n:  1}, order: 17, work: 0.29}
  - {<<: *tile, each: {n:  2}, order: 18, work: 0.29}
  - {<<: *tile, each: {n:  3}, order: 13, work: 0.38}
  - {<<: *tile, each: {n:  4}, order:  5, work: 1.80}
  - {<<: *tile, each: {n:  5}, order:  8, work: 1.48}
  - {<<: *tile, each: {n:  6}, order: 15, work: 0.30}
  - {<<: *tile, each: {n:  7}, order: 19, work: 0.29}
  - {<<: *tile, each: {n:  8}, order: 20, work: 0.29}
  - {<<: *tile, each: {n:  9}, order:  9, work: 1.04}
  - {<<: *tile, each: {n: 10}, order:  2, work: 3.08}
  - {<<: *tile, each: {n: 11}, order:  1, work: 3.11}
  - {<<: *tile, each: {n: 12}, order: 12, work: 0.39}
  - {<<: *tile, each: {n: 13}, order: 21, work: 0.29}
  - {<<: *tile, each: {n: 14}, order: 22, work: 0.29}
  - {<<: *tile, each: {n: 15}, order: 11, work: 0.46}
  - {<<: *tile, each: {n: 16}, order:  4, work: 2.29}
  - {<<: *tile, each: {n: 17}, order:  6, work: 1.77}
  - {<<: *tile, each: {n: 18}, order: 14, work: 0.30}
  - {<<: *tile, each: {n: 19}, order: 23, work: 0.29}
  - {<<: *tile, each: {n: 20}, order: 24, work: 0.29}
  - {<<: *tile, each: {n: 21}, order: 10, work: 0.50}
  - {<<: *tile, each: {n: 22}, order:  3, work: 2.32}
  - {<<: *tile, each: {n: 23}, order:  7, work: 1.70}
  - {<<: *tile, each: {n: 24}, order: 16, work: 0.30}

  - id: join
    kind: render-join
    run: [java, -cp, out/classes, render.Render, join, 2240, 6]
    order: 25
    work: 0.5
    inputs: [out/classes, "out/tiles-2240/*.rgb"]
    outputs: [out/picture-2240.png]
