package org.dandori.cli.slurm.options;

import java.util.List;

/** Puts {@code #PBS} lines into Slurm's options, as {@code sbatch} does. */
final class PbsHeader {
    static final String MARK = "#PBS";

    private static final String TABLE = """
            account/A= job-name/N= output/o= error/e= array/t/J= partition/q= mail-user/M= hold/h
            resources/l= attributes/W= variables/v= start/a= join/j= keep/k= mail/m= rerun/r= shell/S= priority/p=
            checkpoint/c= whole-environment/V silent/z
            """;

    private PbsHeader() {}

    static Options read(List<String> words) {
        Options pbs = new OptionTable(1, TABLE).parse(words);
        Options slurm = new Options();
        for (String name : pbs.names()) {
            String value = pbs.text(name);
            switch (name) {
                case "account", "job-name", "array", "partition", "mail-user", "hold" -> slurm.add(name, value);
                case "output", "error" -> slurm.add(name, value.substring(value.indexOf(':') + 1));
                case "variables" -> slurm.add("export", "ALL," + value);
                case "resources" -> pbs.list(name).forEach(resource -> addResource(resource, slurm));
                case "attributes" -> {
                    if (value.startsWith("depend=")) {
                        slurm.add("dependency", value.substring("depend=".length()));
                    }
                }
                case "start" -> throw JobOptionTables.unsupported("#PBS -a");
                default -> {}
            }
        }
        return slurm;
    }

    private static void addResource(String resource, Options slurm) {
        for (String part : resource.startsWith("nodes=") || resource.startsWith("select=")
                ? resource.split(":", -1)
                : new String[] {resource}) {
            String value = part.substring(part.indexOf('=') + 1);
            switch (part.substring(0, Math.max(0, part.indexOf('=')))) {
                case "nodes", "select" -> slurm.add("nodes", value);
                case "ppn", "mpiprocs" -> slurm.add("ntasks-per-node", value);
                case "ncpus" -> slurm.add("mincpus", value);
                case "procs" -> slurm.add("ntasks", value);
                case "walltime" -> slurm.add("time", value.contains(":") ? value : "0:" + value);
                case "mem" -> slurm.add("mem", value);
                case "pmem" -> slurm.add("mem-per-cpu", value);
                case "gpus", "ngpus" -> slurm.add("gpus-per-node", value);
                default -> {}
            }
        }
    }
}
