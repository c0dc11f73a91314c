package org.dandori.cli.run;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Session;

/** What {@link RunCommand} does for one command without options, in steps that different processes can take. */
public final class LoneCommand {
    private final Submitter submitter;

    /** Reads the command and its folder. */
    public LoneCommand(Context context, List<String> words) {
        TableOptions source = new TableOptions();
        source.takePlain(Stream.concat(Stream.of("--"), words.stream()).toList());
        submitter = new Submitter(context, source.read(context), new JobOptions(), List.of());
    }

    public static void noteUnreadPipe(Context context) {
        StandardInput.noteIfPipe(context, false);
    }

    /** Returns the key of the submission to come. */
    public String prepare(Session session) throws IOException, InterruptedException {
        submitter.prepare(session);
        return submitter.key;
    }

    public String submit(Session session) throws IOException, InterruptedException {
        return submitter.submit(session);
    }

    /** Gives the job that another process has made under that key, if it got so far, and else makes it. */
    public String submitAgain(Session session, String key) throws IOException, InterruptedException {
        submitter.key = key;
        return RunCommand.submitWhateverTheSignal(submitter, session);
    }

    public static Follower follower(Context context, Session session, String job) {
        return new Follower(context, session, job).terse().showOutput();
    }
}
