name: sheet
params: {shortest: 4, out: "results/{shortest}"}
tasks:
  - id: trim-{s.Sample ID}
    each: {s: {rows: samples.csv}}
    run: awk -v least={shortest} 'length >= least' {s.reads} > {out}/{s.reads/.}.kept
    inputs: [.]                 # this folder, less what .gitignore names
    outputs: ["{out}/{s.reads/.}.kept"]
  - id: count
    run: wc -l {out}/*.kept > {out}/counts.txt
    inputs: ["{out}/*.kept"]
    outputs: ["{out}/counts.txt"]
