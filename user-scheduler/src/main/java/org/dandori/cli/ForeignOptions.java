package org.dandori.cli;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What to type for an option of GNU parallel, xargs, sbatch, make or Snakemake. Its nearest name here would mislead. */
final class ForeignOptions {
    /** The commands that take tasks. */
    private static final Set<String> COMMANDS =
            Set.of("dandori run", "dandori submit", "dandori check", "dandori spawn");

    /** @param options with spaces between them */
    private record Hint(String options, String advice) {}

    private static final List<Hint> HINTS = List.of(
            new Hint("--time -t --time-limit --runtime", "use --timeout, as in --timeout 2h"),
            new Hint("--mem --mem-per-cpu --mem-mb --memfree", "use --memory, for the whole task, as in --memory 4G"),
            new Hint("--cpus-per-task --threads --set-threads", "use --cpus"),
            new Hint("-c", "use --cpus for each task's CPUs, or -j for the tasks at once"),
            new Hint("--cores --max-procs -P --local-cores", "use -j for the tasks at once"),
            new Hint("--ntasks --nodes --ntasks-per-node", "use --ranks for processes that start together"),
            new Hint("--gres --gpus-per-task --gpus-per-node -G", "use --gpus"),
            new Hint("--job-name -J", "use --name"),
            new Hint("--partition -p", "use --requires group=NAME; to print the commands, use 'dandori check'"),
            new Hint(
                    "--nodelist -w --sshlogin -S --sshloginfile --slf --exclude",
                    "use --requires node=NAME; 'dandori node add' adds machines"),
            new Hint("--constraint", "use --requires labels=NAME"),
            new Hint("--dependency -d", "use --after JOB or --after-any JOB; to split values, use --colsep"),
            new Hint("--chdir -D --workdir --wd --directory", "use --dir"),
            new Hint("--export", "use --env NAME=VALUE; your own variables are passed on anyway"),
            new Hint("--wrap", "put the command after --"),
            new Hint(
                    "--output -o --error -e --results --result --files",
                    "'dandori logs' shows what tasks print, and --outputs declares the files that they write"),
            new Hint("--mail-type --mail-user --onsuccess --onerror", "use --on-end COMMAND"),
            new Hint("--licenses -L --resources", "use --uses NAME=COUNT, or --memory and --gpus"),
            new Hint("--wait -W --fg", "'dandori run' waits, and 'dandori submit' does not"),
            new Hint("--bg --parsable", "use 'dandori submit', which prints the job's id alone"),
            new Hint("--requeue --restart-times -T", "use --retries"),
            new Hint(
                    "--test-only --dryrun --just-print --recon --printshellcmds --verbose",
                    "use --dry-run, or 'dandori check' to see the commands"),
            new Hint("--always-make -B --forceall -F --forcerun -R", "use --force, with --only for some tasks"),
            new Hint("--until -U --target", "use --only"),
            new Hint("--keep-going", "a job goes on after a failure anyway, unless you give --max-failures"),
            new Hint("--halt-on-error", "use --halt"),
            new Hint(
                    "--resume --resume-failed --retry-failed --rerun-incomplete --ri",
                    "'dandori retry JOB' runs what is not done"),
            new Hint(
                    "--file --makefile -f --snakefile",
                    "name the table without an option; for a Snakefile, see 'dandori snakemake'"),
            new Hint("--silent -s", "use --quiet"),
            new Hint("--config --configfile", "use --set NAME=VALUE for a table's params"),
            new Hint("--use-conda --conda-prefix", "use --setup 'conda activate NAME'"),
            new Hint("--use-singularity --use-apptainer --container-image", "use --image"),
            new Hint("--arg-file -a", "put the file after the command, as :::: FILE; for numbers, use --array"),
            new Hint("-I -i --replace", "the value is always {}, as in: -- COMMAND {} :::: -"),
            new Hint(
                    "--max-args -n -N -X -m --xargs --max-lines",
                    "a task takes one value of each list, so group values in lines and split them with --colsep"),
            new Hint(
                    "--null -0 --delimiter",
                    "values are lines or words, so give names as ::: *.txt, or use --colsep to split a line"),
            new Hint("--no-run-if-empty -r", "blank lines are passed over anyway"),
            new Hint("--link --xapply", "pair the lists with :::+ or ::::+"),
            new Hint("--csv", "use --colsep , or, for cells in quotes, a table with each: {s: {rows: FILE}}"),
            new Hint("--col-sep", "use --colsep"),
            new Hint("--tagstring --tag-string", "use --tag"),
            new Hint("--bar --eta --progress", "progress is shown on a terminal anyway"),
            new Hint("--line-buffer --lb --ungroup -u", "'dandori logs --follow JOB' shows output as it is written"),
            new Hint(
                    "--pipe --pipepart --pipe-part --block",
                    "split the input into files and give those after :::, or use --stdin for one command"),
            new Hint("--transfer --transferfile --tf --basefile --bf", "use --inputs"),
            new Hint("--return --trc --cleanup", "use --inputs and --outputs"),
            new Hint("--will-cite --no-notice --citation", "leave it out"),
            new Hint(
                    "-k --keep-order --tag --joblog",
                    "it goes with 'dandori run'; afterwards, see 'dandori logs' and 'dandori results'"),
            new Hint("--halt --max-failures", "it goes with 'dandori run' and 'dandori submit'"));

    private ForeignOptions() {}

    /** The end of a message. A short option may have its value attached, as in {@code -P4}. */
    static Optional<String> hint(String command, String option) {
        String name = option.startsWith("--") || option.length() < 2 ? option : option.substring(0, 2);
        return HINTS.stream()
                .filter(hint -> COMMANDS.contains(command)
                        && List.of(hint.options().split(" ")).contains(name))
                .findFirst()
                .map(hint -> "; " + hint.advice());
    }
}
