package org.dandori.engine.ends;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** One try at an {@link EndAction}. */
final class EndDelivery {
    private static final int PATIENCE_MILLIS = 20_000;

    /**
     * @param problem empty if it succeeded
     * @param passing another try may succeed
     */
    record Result(String problem, boolean passing) {
        static final Result FINE = new Result("", false);
    }

    private EndDelivery() {}

    static Result attempt(EndAction action, EndReport report, Path log) throws InterruptedException {
        boolean posts = EndAction.isAddress(action.target());
        try {
            return posts ? post(URI.create(action.target()), report) : run(action, report, log);
        } catch (IOException e) {
            // The rest of a URL is often a secret.
            return new Result(
                    (posts
                                    ? URI.create(action.target()).getHost() + " was not reached: "
                                    : "its command did not start: ")
                            + Disk.explain(e),
                    true);
        }
    }

    private static Result run(EndAction action, EndReport report, Path log) throws IOException, InterruptedException {
        String shell = Files.isExecutable(Path.of("/bin/bash")) ? "/bin/bash" : Task.DEFAULT_SHELL;
        ProcessBuilder builder = new ProcessBuilder(shell, "-c", action.target())
                .directory(Path.of(action.folder()).toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        Map<String, String> env = builder.environment();
        env.clear();
        env.putAll(action.env());
        env.put("DANDORI_JOB", report.id());
        env.put("DANDORI_JOB_NAME", Printable.line(report.name()));
        env.put("DANDORI_STATE", report.state());
        env.put("DANDORI_SUMMARY", Printable.line(report.text()));
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(report.json());
        } catch (IOException unread) {
            // A command need not read it.
        }
        int status = process.waitFor();
        return status == 0
                ? Result.FINE
                : new Result("its command ended with exit status " + status + "; what it printed is in " + log, false);
    }

    private static Result post(URI address, EndReport report) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
        try {
            connection.setConnectTimeout(PATIENCE_MILLIS);
            connection.setReadTimeout(PATIENCE_MILLIS);
            // The user chose this address, and no other.
            connection.setInstanceFollowRedirects(false);
            connection.setRequestMethod("POST");
            connection.setRequestProperty("Content-Type", "application/json");
            if (address.getUserInfo() != null) {
                connection.setRequestProperty(
                        "Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(address.getUserInfo().getBytes(StandardCharsets.UTF_8)));
            }
            connection.setDoOutput(true);
            try (OutputStream body = connection.getOutputStream()) {
                body.write(report.json());
            }
            int status = connection.getResponseCode();
            return status / 100 == 2
                    ? Result.FINE
                    : new Result(
                            address.getHost() + " answered with HTTP status " + status,
                            status >= 500 || status == 408 || status == 429);
        } finally {
            connection.disconnect();
        }
    }
}
