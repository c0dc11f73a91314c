package org.dandori.startup;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.agent.doctor.TrialAgent;
import org.dandori.internal.home.Home;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.doctor.Examination;

/** Examines this machine without a domain, as an agent that this account started here would find it. */
public final class LocalExamination {
    private LocalExamination() {}

    public static Examination perform(Home home, Map<String, String> environment)
            throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(Background.java(environment));
        words.addAll(List.of(
                "-XX:TieredStopAtLevel=1",
                TrialAgent.class.getName(),
                home.local().toString()));
        ProcessBuilder builder = new ProcessBuilder(words).redirectError(Redirect.INHERIT);
        builder.environment().putAll(environment);
        Process trial = builder.start();
        byte[] printed = trial.getInputStream().readAllBytes();
        if (trial.waitFor() != 0) {
            throw new IOException("the examination of this machine failed with status " + trial.exitValue());
        }
        return Json.read(printed, Examination.class);
    }
}
