# K-means over shards of very unequal size. The master adds the workers of each iteration as it goes.
tasktable: 1
name: kmeans
policy: adaptive
defaults: {strict: true}

tasks:
  - id: compile
    run: javac -proc:none -cp "$DANDORI_CLASSPATH" -d out/classes Master.java Worker.java Points.java Rows.java
    inputs: [Master.java, Worker.java, Points.java, Rows.java]
    outputs: [out/classes]

  - id: points
    run: java -cp out/classes kmeans.Points out/points 10 4000
    inputs: [out/classes]
    outputs: [out/points]

  - id: master
    run: java -cp "out/classes:$DANDORI_CLASSPATH" kmeans.Master out/points 6 out/centres.txt
    inputs: [out/classes, out/points]
    outputs: [out/centres.txt]
    retries: 1
