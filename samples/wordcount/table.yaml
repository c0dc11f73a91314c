# Every task says what it reads and writes, so the nodes need share no folder, and no task needs `after`.
name: wordcount
defaults: {strict: true}
files:
  counts: {temporary: true}
tasks:
  - id: build
    run: javac -d classes Babble.java Count.java Merge.java
    inputs: [Babble.java, Count.java, Merge.java]
    outputs: [classes]

  - id: babble-{n}
    each: {n: {range: 1-8}}
    run: java -cp classes wordcount.Babble {n} 4 texts/{n}
    kind: babble
    inputs: [classes]
    outputs: ["texts/{n}"]

  - id: count-{n}
    each: {n: {range: 1-8}}
    run: java -cp classes wordcount.Count texts/{n} counts/{n}
    kind: count
    inputs: [classes, "texts/{n}"]
    outputs: ["counts/{n}"]

  - id: merge
    run: java -cp classes wordcount.Merge counts totals.txt
    kind: merge
    inputs: [classes, counts]
    outputs: [totals.txt]
