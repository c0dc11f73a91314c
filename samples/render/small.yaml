# A fractal over the sea, rendered in tiles of very unequal cost and joined into out/picture-480.png.
# Printed by: java -cp out/classes render.Render table 480 4
tasktable: 1
name: render

x-tile: &tile
  id: tile-{n}
  kind: render-tile
  run: [java, -XX:+UseSerialGC, -Xmx200m, -cp, out/classes, render.Render, tile, 480, 4, "{n}"]
  inputs: [out/classes]           # compile outputs this, so every tile waits for it
  outputs: ["out/tiles-480/{n}.rgb"]

tasks:
  - id: compile
    run: [javac, -d, out/classes, Render.java, Scene.java, Bulb.java, Vector.java]
    inputs: [Render.java, Scene.java, Bulb.java, Vector.java]
    outputs: [out/classes]

  # work: the arithmetic counted on a sample of the tile's rays. order: the heaviest first.
  - {<<: *tile, each: {n:  1}, order:  7, work: 0.21}
  - {<<: *tile, each: {n:  2}, order:  5, work: 0.25}
  - {<<: *tile, each: {n:  3}, order:  1, work: 0.51}
  - {<<: *tile, each: {n:  4}, order:  3, work: 0.30}
  - {<<: *tile, each: {n:  5}, order:  8, work: 0.21}
  - {<<: *tile, each: {n:  6}, order:  6, work: 0.23}
  - {<<: *tile, each: {n:  7}, order:  2, work: 0.49}
  - {<<: *tile, each: {n:  8}, order:  4, work: 0.26}

  - id: join
    kind: render-join
    run: [java, -cp, out/classes, render.Render, join, 480, 4]
    order: 9
    work: 0.5
    inputs: [out/classes, "out/tiles-480/*.rgb"]
    outputs: [out/picture-480.png]
