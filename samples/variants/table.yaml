# From reads to variant calls. Run ./simulate.py first, to make the reads.
name: variants
defaults:
  strict: true                # or a failed bwa would leave a short, valid BAM file, and the job would be done
files:
  out/index: {temporary: true}
  out/aligned: {temporary: true}
tasks:
  - id: index
    run: mkdir -p out/index && bwa index -p out/index/reference data/reference.fa
    inputs: [data/reference.fa]
    outputs: [out/index]

  - id: faidx
    run: samtools faidx data/reference.fa
    inputs: [data/reference.fa]
    outputs: [data/reference.fa.fai]

  - id: align-{s}
    each: {s: {lines: data/samples.txt}}
    run: |
      bwa mem -R '@RG\tID:{s}\tSM:{s}' out/index/reference data/{s}_1.fq.gz data/{s}_2.fq.gz |
        samtools fixmate -m -u - - |
        samtools sort -o out/aligned/{s}.bam
    inputs: [out/index, "data/{s}_1.fq.gz", "data/{s}_2.fq.gz"]
    outputs: ["out/aligned/{s}.bam"]

  - id: markdup-{s}
    each: {s: {lines: data/samples.txt}}
    run: |
      samtools markdup out/aligned/{s}.bam out/bam/{s}.bam
      samtools index out/bam/{s}.bam
    inputs: ["out/aligned/{s}.bam"]
    outputs: ["out/bam/{s}.bam", "out/bam/{s}.bam.bai"]

  - id: call
    run: |
      bcftools mpileup --no-version -Ou -f data/reference.fa out/bam/*.bam |
        bcftools call --no-version -mv -o out/calls.vcf
    inputs: [data/reference.fa, data/reference.fa.fai, "out/bam/*.bam"]
    outputs: [out/calls.vcf]

  - id: check
    run: |
      bcftools query -i 'QUAL>=30' -f '%POS %REF %ALT[ %GT]\n' out/calls.vcf | diff data/planted.txt -
      echo "All $(wc -l < data/planted.txt) planted variants were called, and no other." > out/verdict.txt
    inputs: [data/planted.txt, out/calls.vcf]
    outputs: [out/verdict.txt]
