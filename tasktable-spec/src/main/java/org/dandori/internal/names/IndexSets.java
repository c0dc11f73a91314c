package org.dandori.internal.names;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.text.Vocabulary;

/** Files that programs open without being given their whole names. */
public final class IndexSets {
    private static final Set<String> INDEXED = Vocabulary.of("bam cram bcf vcf gz bgz fa fasta fna shp");

    private IndexSets() {}

    /** The files of the index or database whose common prefix may be among the program's operands. */
    static List<String> namedBy(String program, List<String> operands) {
        String endings = switch (program) {
            case "bwa", "bwa-mem2" -> operands.contains("index") ? "" : "amb ann bwt pac sa alt 0123 bwt.2bit.64";
            case "bowtie" -> numbered("ebwt");
            case "bowtie2" -> numbered("bt2");
            case "hisat2" -> numbered("ht2");
            case "blastn", "tblastn", "tblastx" -> "nhr nin nsq ndb not ntf nto nog nos njs nal";
            case "blastp", "blastx", "psiblast" -> "phr pin psq pdb pot ptf pto pog pos pjs pal";
            case "plink", "plink2" -> "bed bim fam pgen pvar psam ped map";
            default -> "";
        };
        return endings.isEmpty()
                ? List.of()
                : operands.stream()
                        .flatMap(prefix -> Stream.of(endings.split(" ")).map(ending -> prefix + "." + ending))
                        .toList();
    }

    private static String numbered(String ending) {
        return "1.X 2.X 3.X 4.X 5.X 6.X 7.X 8.X rev.1.X rev.2.X"
                .replaceAll("(\\S+)X", "$1" + ending + " $1" + ending + "l");
    }

    /** The files that would help a reader to find its way in this one, such as {@code a.bam.bai}, and that it does not build for itself. */
    public static List<String> beside(String path) {
        int dot = path.lastIndexOf('.');
        if (dot < 0 || !INDEXED.contains(path.substring(dot + 1))) {
            return List.of();
        }
        return Stream.concat(
                        Stream.of(".bai", ".crai", ".csi", ".tbi", ".idx").map(ending -> path + ending),
                        Stream.of(".bai", ".dict", ".shx").map(ending -> path.substring(0, dot) + ending))
                .toList();
    }
}
