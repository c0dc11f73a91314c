package org.dandori.internal.format.dagman;

import static org.dandori.internal.format.dagman.AttemptText.word;
import static org.dandori.internal.format.dagman.SubmitPaths.local;

import java.util.ArrayList;
import java.util.List;

/**
 * The shell text that runs a program as HTCondor's file transfer does: in an empty folder, among copies of its inputs,
 * from which its results are moved to the task's folder. Being plain text, it runs on agents of every release.
 */
final class ScratchScript {

    /** In a private folder the scratch folder is on the same disk, and goes with it. */
    static final String MAKE_BOX = """
            box=${TMPDIR:-/tmp}; [ -z "${DANDORI_STAGED-}" ] || box=$DANDORI_FOLDER
            box=$(mktemp -d "$box/.dandori-XXXXXXXX") || exit
            trap 'chmod -R u+w "$box"; rm -rf "$box"' EXIT; trap 'exit 143' TERM""";

    private static final String RETURN_FUNCTIONS = """
            note() { [ -z "${DANDORI_STAGED-}" ] || find "$1" -type f -o -type d -empty >> "$box/back"; }
            give() {
              mkdir -p "$(dirname "$2")" || return
              if [ -d "$1" ]; then mkdir -p "$2" && cp -RLf "$1/." "$2"
              elif [ -d "$2" ]; then echo "dandori: $2 is a folder, so the job's file cannot go there" >&2; false
              elif [ ! -e "$1" ]; then echo "dandori: the job did not make ${1#"$box/job/"}" >&2; false
              elif [ -h "$1" ]; then cp -Lf "$1" "$2"
              else mv -f "$1" "$2"; fi && note "$2"
            }""";

    /** Inputs are dated long ago, so that a change to one shows however coarse the clock is. */
    private static final String NOTE_INPUTS = """
            (cd "$box/job" && for name in * .[!.]* ..?*; do [ ! -f "$name" ] || : > "$box/sent/$name"; done)
            find "$box/job" "$box/sent" -maxdepth 1 -type f -exec touch -t 200001010000 {} +""";

    private static final String RETURN_NEW_FILES = """
            for file in "$box/job"/* "$box/job"/.[!.]* "$box/job"/..?*; do
              sent=$box/sent/${file##*/}
              if [ -f "$file" ] && { [ ! -e "$sent" ] || [ "$file" -nt "$sent" ] || [ "$file" -ot "$sent" ]; }; then
                give "$file" "$start/${file##*/}" || lost=1
              fi
            done""";

    /**
     * Only declared outputs leave a private folder, and these names were not known in time. So they become the inputs
     * and outputs of a child that does nothing, by which they reach the job's folder and its later tasks.
     */
    private static final String SEND_ON = """
            if [ -s "$box/back" ] && [ "$code${DANDORI_UNDECLARED-}" != 0 ]; then
              names=$(sed "s/'/''/g; s/.*/ '&',/" "$box/back")
              printf '[{run: ["true"], work: 0, kind: returned-files, inputs: [%s], outputs: [%s]}]' "$names" "$names" |
                dandori spawn --wait - || [ $code != 0 ] || code=1
            fi
            exit $code""";

    private final List<String> lines = new ArrayList<>();

    private ScratchScript() {}

    /**
     * @param start the initial folder
     * @param program the copy of the executable, if it is copied
     * @param command shell text that runs in the scratch folder, which is {@code $box/job}
     * @param streams the files that {@code redirections} write
     */
    static String of(
            FileTransfer transfer,
            String start,
            List<FileTransfer.Copy> program,
            String command,
            String redirections,
            List<String> streams) {
        ScratchScript script = new ScratchScript();
        script.lines.addAll(List.of(MAKE_BOX, RETURN_FUNCTIONS, "mkdir \"$box/job\" \"$box/sent\" || exit"));
        transfer.brought().forEach(script::bring);
        for (FileTransfer.Copy copy : program) {
            script.bring(copy);
            script.lines.add("chmod u+x " + inScratch(copy.to()) + " || exit");
        }
        if (!transfer.listed()) {
            script.lines.add(NOTE_INPUTS);
        }
        streams.stream().filter(file -> file.contains("/")).forEach(file -> script.makeParent(word(local(file))));
        script.lines.add("(cd \"$box/job\" && export _CONDOR_SCRATCH_DIR=\"$PWD\" && exec " + command + ")"
                + redirections + "; code=$?");
        script.giveBack(transfer, start);
        streams.forEach(file -> script.lines.add("note " + word(local(file))));
        script.lines.add(SEND_ON);
        return String.join("\n", script.lines);
    }

    static String inScratch(String path) {
        return path.startsWith("/") ? word(path) : "\"$box/job\"/" + word(path);
    }

    private void bring(FileTransfer.Copy copy) {
        String to = inScratch(copy.to());
        String from = word(local(copy.from()));
        if (copy.contents() || copy.to().equals(".")) {
            lines.add("mkdir -p " + to + " && cp -RLf " + from + "/. " + to + " || exit");
            return;
        }
        // Into its parent, so that a folder merges with what is already there of it.
        String parent = "\"$box/job\"";
        if (copy.to().contains("/")) {
            parent = inScratch(copy.to().substring(0, copy.to().lastIndexOf('/')));
            lines.add("mkdir -p " + parent + " || exit");
        }
        lines.add("cp -RLf " + from + " " + parent + " || exit");
    }

    private void makeParent(String file) {
        lines.add("mkdir -p \"$(dirname " + file + ")\" || exit");
    }

    private void giveBack(FileTransfer transfer, String start) {
        // What a failed attempt leaves of declared outputs must not replace an earlier result.
        String onFailureToo = transfer.onSuccessOnly() ? "" : " || [ -n \"${DANDORI_UNDECLARED-}\" ]";
        lines.add("lost=; if [ $code = 0 ]" + onFailureToo + "; then start=" + word(local(start)));
        for (FileTransfer.Copy copy : transfer.returned()) {
            String from = inScratch(copy.from());
            String give = "give " + from + " " + word(local(copy.to())) + " || lost=1";
            lines.add(transfer.listed() ? give : "[ ! -f " + from + " ] || { " + give + "; rm -f " + from + "; }");
        }
        if (!transfer.listed()) {
            lines.add(RETURN_NEW_FILES);
        }
        lines.add("fi; [ $code != 0 ] || code=${lost:-0}");
    }
}
