package org.dandori.internal.names;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NameReaderTest {
    @TempDir
    Path top;

    private Path folder;
    private final Map<String, String> environment = new HashMap<>();

    @BeforeEach
    void fill() throws IOException {
        folder = top.resolve("job");
        environment.putAll(Map.of("PATH", top + "/bin:/usr/bin:/bin", "HOME", top.toString(), "DATA", "d"));
        write("list", "b.txt\n");
        for (String name : List.of("a.txt", "b.txt", "d/x.csv", "out", "res/old", "idx.1.bt2", "../far.txt")) {
            write(name, "");
        }
    }

    private void write(String name, String text) throws IOException {
        Path file = folder.resolve(name).normalize();
        Files.createDirectories(file.resolveSibling(""));
        Files.writeString(file, text);
        assertThat(file.toFile().setExecutable(text.startsWith("#!"))).isTrue();
    }

    private static Task.Builder task(String command) {
        return Task.builder("t", new Command.Shell(command)).outputs(List.of("out", "res/new"));
    }

    private Named read(String command) {
        return read(task(command));
    }

    private Named read(Task.Builder task) {
        return new NameReader(folder, environment).read(task.build());
    }

    private void assertFiles(String command, String expected) {
        Named named = read(command.replace("\\n", "\n"));
        assertThat(String.join(" ", named.files()).replace(top.toString(), "TOP"))
                .as(command)
                .isEqualTo(expected);
        assertThat(named.doubt()).isEmpty();
    }

    /** Each line is a command, an arrow, and the files. */
    private void assertAll(String lines) {
        lines.lines().map(line -> line.split(" *=> *", -1)).forEach(sides -> assertFiles(sides[0], sides[1]));
    }

    @Test
    void filesThatSettingsNameCountUnlessTheTaskDeclaresItsData() throws IOException {
        write("c.yaml", "# was a.txt\ndata: d/x.csv # today's\nmore:\n  - b.txt\nresult: out\ntype: numpy.float32\n");
        write("d/c.json", "{\"data\":[\"x.csv\"]}");
        write("p.py", "import toml\ntoml.load('c.toml')\n");
        write("c.toml", "[run]\nfile = 'b.txt'\n");

        assertAll("""
                tool --config c.yaml => b.txt c.yaml d/x.csv
                tool d/c.json => d/c.json d/x.csv
                python3 p.py => b.txt c.toml p.py""");
        assertThat(read(task("tool c.yaml").inputs(List.of("c.yaml"))).files()).contains("d/x.csv");
        assertThat(read(task("tool c.yaml").inputs(List.of("b.txt"))).files()).doesNotContain("d/x.csv");
    }

    @Test
    void modulesOfOtherLanguagesAreFollowed() throws IOException {
        write("bin/p.pl", "use strict;\nuse lib \"$FindBin::Bin/own\";\nuse My::Tools;\nuse Near;\n");
        write("lib/My/Tools.pm", "require My::Deep;\n");
        write("lib/My/Deep.pm", "open(my $in, 'b.txt');\n");
        write("lib/My/Unused.pm", "");
        write("bin/own/Near.pm", "");
        write("p.rb", "require_relative 'part'\n");
        write("part.rb", "require_relative 'deep'\n");
        write("deep.rb", "");
        write("p.js", "const tools = require('./tools');\n");
        write("tools/index.js", "");
        write("p.jl", "include(\"d/part.jl\")\n");
        write("d/part.jl", "include(\"deep.jl\")\n");
        write("d/deep.jl", "");

        assertAll("""
                perl bin/p.pl => b.txt bin/own/Near.pm bin/p.pl lib/My/Deep.pm lib/My/Tools.pm
                ruby p.rb => deep.rb p.rb part.rb
                node p.js => p.js tools/index.js
                julia p.jl => d/deep.jl d/part.jl p.jl""");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '^', textBlock = """
            open(F, "<a.txt"); => a.txt p.pl
            open F, "< a.txt" or die; => a.txt p.pl
            open(F, "+<a.txt"); open(G, ">b.txt"); open(H, ">>d/x.csv"); => a.txt p.pl
            open(my $in, '<', 'a.txt'); open(my $out, '>', 'b.txt'); => a.txt p.pl
            open(F, "sort a.txt |"); open(G, "-|", "sort b.txt"); => a.txt b.txt p.pl
            open(F, "<", "d/$ARGV[0].csv"); => d/*.csv p.pl
            open(F, "<d/${name}.csv"); => d/*.csv p.pl
            open(F, "<", $name . ".txt"); => *.txt p.pl
            open(F, "<", "$FindBin::Bin/a.txt"); => a.txt p.pl
            my $data = "d"; => d/* p.pl
            print `wc -l a.txt`, qx(cat b.txt); => a.txt b.txt p.pl
            use parent 'Base'; => lib/Base.pm p.pl
            use base qw(Base); => lib/Base.pm p.pl
            print "$count files.done\\n"; => p.pl
            """)
    void findsWhatPerlOpens(String program, String files) throws IOException {
        write("lib/Base.pm", "");
        write("p.pl", program);
        assertFiles("perl p.pl", files);
    }

    @Test
    void anInterpretersOptionsMayLoadCode() throws IOException {
        write("own/Tools.pm", "open(F, '<a.txt');");
        write("lib/Near.pm", "");
        write("p.pl", "use Tools;");
        write("part.rb", "File.read(\"d/#{name}.csv\")");
        write("early.js", "read(`d/${name}.csv`)");
        assertAll("""
                perl -Iown -MTools -e 'run()' => a.txt own own/Tools.pm
                perl -I own p.pl => a.txt own own/Tools.pm p.pl
                PERL5LIB=own perl p.pl => a.txt own own/Tools.pm p.pl
                perl -MNear=run -E 'run()' => lib/Near.pm
                perl -e 'run();' -e 'open(F, "<a.txt")' => a.txt
                ruby -r./part -e 'run' => d/*.csv part.rb
                node --require ./early.js --eval 'run()' => d/*.csv early.js""");
    }

    @Test
    void filesThatAListNamesCountIfTheTaskMayOpenThem() throws IOException {
        write("s.tsv", "id\tpath\none\td/x.csv\ntwo\td/gone.csv\n");
        write("sheets/s.csv", "\uFEFF\"id\";\"reads\"\r\n1;\"with space.fq\"\r\n");
        write("sheets/with space.fq", "");
        write("c.yaml", "samples: s.tsv\n");
        write("ids", "x\n");
        write("counts.txt", "  3 d/x.csv\n");
        write("out", "b.txt\n");
        write("run", "#!/bin/sh\n# not a.txt\ndate >> b.txt\n");
        assertAll("""
                tool counts.txt => counts.txt
                cat $(awk '$1 == 3 { print $2 }' counts.txt) => counts.txt d/x.csv
                tool a.txt out => a.txt
                ./run => run
                cat $(head -1 list) => b.txt list
                f=$(sed -n 2p s.tsv | cut -f2); cat $f => d/x.csv s.tsv
                cut -f2 s.tsv | xargs cat => d/x.csv s.tsv
                tool --sheet sheets/s.csv => sheets/s.csv sheets/with space.fq
                tool c.yaml => c.yaml d/x.csv s.tsv
                xargs -I@ cat d/@.csv < ids => d/*.csv ids
                xargs -I % cat d/%.csv < ids => d/*.csv ids
                parallel cat d/{/.}.csv < ids => d/*.csv ids
                wc -l s.tsv => s.tsv""");
        assertThat(read(task("tool s.tsv").inputs(List.of("s.tsv"))).files()).contains("d/x.csv");
        assertThat(read(task("tool s.tsv").inputs(List.of("b.txt"))).files()).doesNotContain("d/x.csv");
    }

    @Test
    void aTaskThatReadsALongListOfFilesIsInDoubt() throws IOException {
        StringBuilder many = new StringBuilder();
        for (int i = 0; i <= 200; i++) {
            write("many/" + i, "");
            many.append("many/").append(i).append('\n');
        }
        write("many.txt", many.toString());
        write("long.txt", "b.txt\n" + "-\r\n".repeat(30_000) + "d/x.csv\n");
        write("data.txt", "1.5,2.5\n".repeat(30_000));

        assertThat(read("tool many.txt").doubt()).contains("long list of files 'many.txt'");
        assertThat(read("tool long.txt").doubt()).contains("long list of files 'long.txt'");
        assertThat(read(task("tool many.txt").inputs(List.of("many"))).doubt()).isEmpty();
        assertFiles("tool data.txt", "data.txt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"make out", "make -C d", "cd d; ninja", "pdflatex a.txt", "grep -rA 2 x --include=*.csv"})
    void aProgramThatFindsItsOwnInputsIsInDoubtUnlessTheyAreDeclared(String command) {
        assertThat(read(command).doubt()).contains("whole folder");
        assertThat(read(task(command).inputs(List.of("b.txt"))).doubt()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git rev-parse HEAD",
                "tool --commit $(git describe --dirty)",
                "cd d && git --no-pager -c core.abbrev=8 log",
                "git -C d status",
                "git status",
                "git -C $(pick) status",
                "timeout 5 git diff",
                "sh stamp.sh"
            })
    void whatAsksARepositoryIsInDoubtWhateverElseItDeclares(String command) throws IOException {
        write("stamp.sh", "git log -1\n");
        write(".git/HEAD", "");
        assertThat(read(command).doubt()).isEqualTo("it reads the repository '.git'");
        assertThat(read(task(command).inputs(List.of("b.txt", "."))).doubt()).contains("repository");
        assertThat(read(task(command).inputs(List.of(".git"))).doubt()).contains("repository");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "subprocess.check_output(['git', 'rev-parse', 'HEAD'])",
                "command = ['git', 'log']; subprocess.run(command)",
                "def git(*words): subprocess.run(['/usr/bin/git', *words])",
                "GIT = shutil.which('git')",
                "shell(f'git -C {root} log -1')",
                "from git import Repo"
            })
    void aScriptMayAskARepositoryInManyWays(String code) throws IOException {
        write(".git/HEAD", "");
        write("asks.py", code + "\n");
        write("clones.py", "shell('git clone https://example.org/tool')\nprint('digit', 'github')\n");
        assertThat(read("python3 asks.py").doubt()).contains("repository");
        assertThat(read("python3 clones.py").doubt()).isEmpty();
    }

    @Test
    void aProgramThatIsStartedIndirectlyIsInDoubtToo() throws IOException {
        write(".git/HEAD", "");
        write("builds.py", "command = ['make', target]\nsubprocess.run(command)\n");
        write("looks.py", "print(car['make'], 'make')\n");
        assertThat(read("awk 'BEGIN{system(\"git log -1\")}'").doubt()).contains("repository");
        assertThat(read("python3 builds.py").doubt()).contains("whole folder");
        assertThat(read("python3 looks.py").doubt()).isEmpty();
    }

    @Test
    void aRepositoryThatATaskMakesOrDeclaresLeavesNoDoubt() throws IOException {
        write(".git/HEAD", "");
        String cloning = "git clone -q https://example.org/tool && git -C tool checkout v1 && cd tool && git log";
        assertThat(read(task(cloning).outputs(List.of("tool"))).doubt()).isEmpty();
        write("tool/.git/HEAD", "");
        assertThat(read(task(cloning).outputs(List.of("tool"))).doubt()).isEmpty();
        assertThat(read(task("git -C tool log").inputs(List.of("tool"))).doubt())
                .isEmpty();
        assertThat(read("git -C tool log").doubt()).contains("'tool/.git'");
        assertThat(read("git --version; echo git log").doubt()).isEmpty();
    }

    @Test
    void aMakefileCountsBesideTheDeclaredInputs() throws IOException {
        write("Makefile", "");
        assertThat(read(task("make").inputs(List.of("b.txt"))).files()).containsExactly("Makefile");
    }

    @Test
    void whatASourceIncludesCounts() throws IOException {
        write("src/m.c", "#include <stdio.h>\n # include \"k.h\"\n");
        write("src/k.h", "#include \"../top.h\"\n#include \"k.h\"\n");
        write("top.h", "");
        write("p.f90", "  INCLUDE 'b.txt'\n");
        assertAll("""
                gcc -c src/m.c => src/k.h src/m.c top.h
                gcc src/*.c => src/*.c src/k.h top.h
                gfortran p.f90 => b.txt p.f90
                wc src/m.c => src/m.c""");
    }

    @Test
    void aFolderThatAScriptOrItsSettingsNameCountsWhole() throws IOException {
        write("src/raw/y.csv", "");
        write("src/beside.py", "D = Path(__file__).parent / \"raw\"\n");
        write("src/joined.py", "D = os.path.join(os.path.dirname(__file__), 'raw')\n");
        write("src/one.py", "open(HERE / 'raw' / 'y.csv')\n");
        write("src/up.py", "D = '../d'\n");
        write("src/gap.py", "open(f'../d/{name}.csv')\n");
        write("logs/run", "");
        write("c.json", "{\"dir\": \"d/\", \"write_to\": \"logs\", \"root\": \".\", \"mode\": \"fast\"}");
        write("c.ini", "[p]\ndir = d\noutdir = src\n");
        assertAll("""
                python3 src/beside.py => src/beside.py src/raw/*
                python3 src/joined.py => src/joined.py src/raw/*
                python3 src/one.py => src/one.py src/raw/y.csv
                cd src; python3 up.py => d/* src/up.py
                cd src; python3 gap.py => d/*.csv src/gap.py
                tool c.json => c.json d/*
                tool c.ini => c.ini d/*
                perl -e 'for (<d/*.csv>) { show() }' => d/*.csv
                awk -v s=b 'BEGIN { while ((getline l < (s ".txt")) > 0) print l }' => *.txt""");
    }

    @Test
    void anArgumentAsAScriptEditsItCounts() throws IOException {
        write("d/s_R1.fq", "");
        write("d/s_R2.fq", "");
        write("p.py", "mate = sys.argv[1].replace('_R1', '_R2')\n");
        write("p.R", "mate <- sub('_R1', '_R2', args[1])\n");
        write("p.pl", "($mate = $ARGV[0]) =~ s/_R1/_R2/;\n");
        assertAll("""
                python3 p.py d/s_R1.fq => d/s_R1.fq d/s_R2.fq p.py
                Rscript p.R d/s_R1.fq => d/s_R1.fq d/s_R2.fq p.R
                perl p.pl d/s_R1.fq => d/s_R1.fq d/s_R2.fq p.pl""");
    }

    @Test
    void gzipAddsItsEnding() throws IOException {
        write("z.txt.gz", "");
        assertAll("""
                gzip -dc z.txt > out => z.txt.gz
                zcat z.txt > out => z.txt.gz
                gzip -c z.txt > out =>""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            python3 -c "import os; e = os.environ; print(e['V'])" | V
            python3 -c "from os import environ as e; print(e.get('size'))" | size
            bash -c 'n=V; echo ${!n}' | V
            perl -e 'print $ENV{$_} for qw(V)' | V
            awk -v k=size 'BEGIN { print ENVIRON[k] }' | size
            python3 show.py size | size
            """)
    void findsVariablesWhoseNamesAreComputed(String command, String variable) throws IOException {
        write("show.py", "import os, sys\nprint(os.environ[sys.argv[1]])\n");
        assertThat(read(command).variables()).contains(variable);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '^', textBlock = """
            python3 -c 'open(sys.argv[1] + ".txt")' => *.txt
            python3 -c 'open("d/" + name + ".csv")' => d/* d/*.csv
            python3 -c 'open(sys.argv[1] + ".csv")' d/x => d/x*.csv
            python3 -c 'open(f"{sys.argv[1]}.csv")' d/x => d/x*.csv
            python3 -c 'open(sys.argv[1].replace("_1.fq", ".csv"))' d/x_1.fq => d/x*.csv d/x.csv
            python3 -c 'Path(sys.argv[1]).with_suffix(".txt")' a.bam => *.txt
            python3 -c 'open(here + "/a.txt")' => a.txt
            python3 -c 'open(f"{here}/a.txt")' => a.txt
            Rscript -e 'read.csv(paste0(args[1], ".txt"))' => *.txt
            Rscript -e 'read.csv(paste0("d/", name, ".csv"))' => d/* d/*.csv
            """)
    void aPathThatIsJoinedFromPartsCountsAsAllThatItCouldBe(String command, String files) {
        assertFiles(command, files);
    }

    @Test
    void aPathThatAProgramWorksOutCountsAsAllThatItCouldBe() throws IOException {
        Map<String, String> programs = Map.of(
                "open(f'd/{sys.argv[1]}.csv')", "d/*.csv p.py",
                "glob.glob(f'd/{sys.argv[1]}*.csv')", "d/*.csv p.py",
                "read('d/%s.csv' % name)", "d/*.csv p.py",
                "open('d/' + name)", "d/* p.py",
                "DATA = 'd'", "d/* p.py",
                "os.listdir('d')", "d p.py",
                "target = f'res/{name}'; RESULTS = 'res'", "p.py",
                "open(f'd/{name}.csv', 'w'); print(row['d'], f'{n} files.done')", "p.py");
        for (Map.Entry<String, String> program : programs.entrySet()) {
            write("p.py", program.getKey());
            assertThat(String.join(" ", read("python3 p.py").files()))
                    .as(program.getKey())
                    .isEqualTo(program.getValue());
        }
    }

    @Test
    void findsFilesHoweverTheCommandSpellsThem() {
        assertAll("""
                gzip -c a.txt > out => a.txt
                tool <a.txt 2>&1 --in=b.txt => a.txt b.txt
                tool -ia.txt @b.txt => a.txt b.txt
                tool a.txt,b.txt => a.txt b.txt
                cat {a,b}.txt => a.txt b.txt
                cat *.txt d => *.txt d
                cat $DATA/x.csv ~/far.txt => TOP/far.txt d/x.csv
                cat ../far.txt "$PWD/a.txt" => TOP/far.txt a.txt
                f=a.csv; cat "${f%.csv}.txt" ${NONE:-b.txt} => a.txt b.txt
                for f in a b; do cat $f.txt; done => a.txt b.txt
                if x; then f=a; else f=b; fi; cat $f.txt => a.txt b.txt
                case $X in a|b) cat a.txt;; *) cat b.txt;; esac => a.txt b.txt
                show() { cat "$1.txt"; }; show a => a.txt
                all=(a.txt b.txt); cat "${all[@]}" => a.txt b.txt
                echo "n $(wc -l < a.txt) `cat b.txt`" => a.txt b.txt
                diff <(sort a.txt) b.txt => a.txt b.txt
                bash -euo pipefail -c 'cat "$1"' sh a.txt => a.txt
                sh <<'END'\\ncat a.txt\\nEND\\ncat b.txt => a.txt b.txt
                cat <<END\\nit's b.txt\\n$(cat d/x.csv)\\nEND => d/x.csv
                (cd d && cat x.csv); cat a.txt => a.txt d/x.csv
                xargs cat < list => b.txt list
                echo b.txt | xargs -n 1 cat => b.txt
                while read -r f; do cat "$f"; done < list => b.txt list
                cat d/$(pick).csv => d/*.csv
                awk 'BEGIN { getline x < "a.txt" }' => a.txt
                python3 -c "print(open('a.txt').read())" => a.txt
                tool 'd/*.csv' => d/*.csv
                bowtie2 -x idx -U a.txt => a.txt idx.1.bt2
                [[ -s a.txt ]] && echo yes => a.txt
                find res -type f => res
                [ -n "$X" ] && date > a.txt; cat a.txt => a.txt
                mkdir -p d && tool d => d
                """);
    }

    @Test
    void leavesOutWhatCannotChangeTheResult() {
        assertAll("""
                echo a.txt # b.txt =>
                cat out > a.txt; cat a.txt; date >> b.txt =>
                date | tee -a a.txt; rm -f b.txt =>
                tool --dir res --tmp /tmp / /dev/null /proc/cpuinfo ~ . =>
                mkdir -p d; cd d =>
                grep '.*' absent; expr 2 '*' 3; echo $((2 * 3)) =>
                """);
    }

    @Test
    void followsPython() throws IOException {
        write(
                "app/main.py",
                "#!/usr/bin/env python3\nimport os, util as u  # import no\nfrom pkg import (\n  sub,\n)\n");
        write(
                "app/util.py",
                "import sys\nsys.path.append(os.path.join(HERE, '..', 'lib'))\ndef f():\n    import late\n");
        write("app/no.py", "");
        write("app/pkg/__init__.py", "");
        write("app/pkg/sub.py", "from . import deep\nLOG = 'a.txt'\nopen(LOG, 'a')\nopen('b.txt')\n");
        write("app/pkg/deep.py", "from .sub import LOG\n");
        write("lib/late.py", "");
        String all = "app/main.py app/pkg/__init__.py app/pkg/deep.py app/pkg/sub.py app/util.py b.txt lib/late.py";
        for (String start : List.of(
                "python3 -u app/main.py",
                "app/main.py",
                "timeout -s KILL 5 env A=1 app/main.py",
                "seq 2 | xargs -I {} python3 app/main.py {}",
                "PYTHONPATH=app python3 -m main",
                "PYTHONPATH=app python3 -c 'import main'",
                "PYTHONPATH=app python3 - <<END\nimport main\nEND",
                "some-launcher --n 2 app/main.py")) {
            assertFiles(start, all);
        }
    }

    @Test
    void followsRAndShell() throws IOException {
        write("fit.R", "source('r/one.R')\nx <- read.csv(\"d/x.csv\")\nwrite.csv(x, \"a.txt\")\n");
        write("r/one.R", "source(file.path(\"r\", \"two.R\"))\n");
        write("r/two.R", "");
        write("r/unused.R", "");
        write(
                "s/run.sh",
                "#!/bin/bash\nHERE=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\n. \"$HERE/lib.sh\"\ngo $1\n");
        write("s/lib.sh", "go() {\n  cat \"$1.txt\"\n  sh \"$(dirname \"$0\")/last.sh\"\n}\n");
        write("s/last.sh", "sh s/last.sh\n");
        write("log.sh", "echo ran >> \"$1\"\n");
        assertAll("""
                Rscript --vanilla fit.R => d/x.csv fit.R r/one.R r/two.R
                R -q -f r/one.R => r/one.R r/two.R
                R --no-save < r/one.R => r/one.R r/two.R
                Rscript -e 'source("r/one.R")' => r/one.R r/two.R
                s/run.sh b => b.txt s/last.sh s/lib.sh s/run.sh
                PATH=s:$PATH run.sh a => a.txt s/last.sh s/lib.sh s/run.sh
                sh log.sh a.txt => log.sh
                """);
    }

    @Test
    void programsThatCannotBeLookedAtRaiseADoubt() throws IOException {
        write("prepare.sh", "module -s load bwa/0.7\n");
        for (String setup : List.of("module load bwa", "ml bwa", "spack load bwa", ". ./prepare.sh")) {
            assertThat(read(task("bwa").setup(setup)).doubt()).as(setup).contains("loads a module");
        }
        assertThat(read("conda run -n elsewhere bwa").doubt()).contains("conda environment");
        assertThat(read(task("bwa").setup("conda activate elsewhere")).doubt()).contains("conda environment");
        assertThat(read("module list; module purge; echo module load").doubt()).isEmpty();
    }

    @Test
    void aComputedNameWidensTheFilesOrRaisesADoubt() throws IOException {
        write("main.py", "import importlib, sys\nimportlib.import_module('plugins.' + sys.argv[1])\n");
        write("plugins/one.py", "");
        assertFiles("python3 main.py one", "main.py plugins/one.py");
        assertThat(read(". \"$(pick)\"").doubt()).contains("computed name");
        assertThat(read("find . -name '*.txt' > out").doubt()).contains("whole folder");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            echo "$CUT" $DANDORI_NODE $TMPDIR
            echo ${CUT:-1}
            echo $((CUT + 1))
            printenv CUT
            awk 'BEGIN { print ENVIRON["CUT"] }'
            perl -e 'print $ENV{CUT}'
            python3 -c "import os; os.environ.get('CUT')"
            Rscript -e 'Sys.getenv("CUT")'
            PATH=bin:$PATH python3 main.py
            """)
    void findsVariables(String command) throws IOException {
        write("main.py", "import util\n");
        write("util.py", "from os import getenv\nprint(getenv(\"CUT\", 1))\n");
        assertThat(read(command).variables()).contains("CUT").doesNotContain("DANDORI_NODE", "TMPDIR", "PATH");
    }

    @Test
    void anExportedFunctionCountsWithWhatItNames() {
        environment.put("BASH_FUNC_work%%", "() {  cat a.txt;\n echo $CUT\n}");
        Named named = read("work");
        assertThat(named.variables()).containsExactly("BASH_FUNC_work%%", "CUT");
        assertThat(named.files()).containsExactly("a.txt");
    }

    @Test
    void findsTheProgramThatReallyRuns() throws IOException {
        write("../bin/tool", "#!/bin/sh\n");
        write("../other/tool", "#!/bin/sh\n");
        write("wrapped", "#!/usr/bin/env tool\n");
        for (String command : List.of(
                "nice -n 5 timeout 1m tool", "mpirun --mca a b -np 2 tool", "./wrapped", "find d -exec tool {} +")) {
            assertThat(read(command).programs()).as(command).containsEntry("tool", top + "/bin/tool");
        }
        String other = top + "/other";
        for (Task.Builder task : List.of(
                task("PATH=" + other + " tool"),
                task("env PATH=" + other + ":$PATH tool"),
                task("tool").setup("export PATH=~/other:$PATH"),
                task("tool").env(Map.of("PATH", other)))) {
            assertThat(read(task).programs()).containsEntry("tool", other + "/tool");
        }
    }

    @Test
    void anEnvironmentBringsItsInterpreterAndItsPackages() throws IOException {
        write("../envs/bio/conda-meta/history", "");
        write("../envs/bio/bin/python", "#!/bin/sh\n");
        write("../envs/bio/lib/python3.9/site-packages/p-1.dist-info/RECORD", "");
        environment.put("CONDA_EXE", top + "/bin/conda");
        Named named = read(task("python -c 'import p'").setup("conda activate bio"));
        assertThat(named.programs()).containsEntry("python", top + "/envs/bio/bin/python");
        assertThat(named.files())
                .containsExactly(
                        top + "/envs/bio/conda-meta/history",
                        top + "/envs/bio/lib/python*/site-packages/*.dist-info/RECORD");
    }

    @Test
    void candidatesNeedNoDisk() {
        assertThat(NameReader.candidates(
                        task("./tool later.txt in/*.fq /etc/passwd > out").build()))
                .containsExactly("in/*.fq", "later.txt", "tool");
    }

    @Test
    void noTextIsRefused() throws IOException {
        String[] pieces =
                ("' \" ` \\ $ $( ${ $(( ) )) } { ( < << <<< > >> & | ; ;; # * [ ] = ~ , .. / - -c -m % : @ \n \0 \1 \2 \3 é"
                                + " 1 f x= () if then fi for in do done while read case esac function cd . source eval sh python3 R"
                                + " env xargs shift conda run activate import from s.sh s.py a.txt dirname cat set -- export")
                        .split(" ", -1);
        Random random = new Random(1);
        for (int round = 0; round < Integer.getInteger("dandori.rounds", 500); round++) {
            StringBuilder text = new StringBuilder();
            for (int i = random.nextInt(14); i >= 0; i--) {
                text.append(pieces[random.nextInt(pieces.length)]).append(random.nextBoolean() ? " " : "");
            }
            write("s.sh", text.toString());
            write("s.py", text.toString());
            assertThat(catchThrowable(() -> read("sh s.sh; python3 s.py; " + text)))
                    .as("%s", text)
                    .isNull();
        }
        for (String opener : List.of("(", "{ ", "$(", "${a:-", "f() ", "if ", "eval ", "env ", "x=$x$x; ", "{a,b}")) {
            assertThat(read("cat a.txt; x=1; " + opener.repeat(1000)).files()).contains("a.txt");
        }
    }
}
