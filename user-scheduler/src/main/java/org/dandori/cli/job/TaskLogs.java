package org.dandori.cli.job;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Session;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;

/** Reads what a job's tasks have printed, through the manager. */
public final class TaskLogs {
    private static final int LAST_ERROR_LINES = 8;
    private static final int LAST_ERROR_BYTES = 4096;
    private static final int WIDEST_ERROR_LINE = 400;

    private final Session session;
    private final String job;

    public TaskLogs(Session session, String job) {
        this.session = session;
        this.job = job;
    }

    /** False only where the log is known to be empty, which spares a request for most tasks. */
    static boolean mayHaveOutput(Attempt attempt, Logs.Stream stream) {
        Ending ending = attempt.ending();
        if (ending == null || attempt.placements().size() > 1 || ending.kind() == Ending.Kind.LOST) {
            return true;
        }
        return (stream == Logs.Stream.OUT ? ending.outBytes() : ending.errorBytes()) > 0;
    }

    /**
     * Copies the log from {@code offset} to its present end, which it returns. A copy that a lost connection cuts
     * short goes on where it stopped.
     *
     * @param lastLines only so many from the end; 0 for all
     */
    public long copy(Attempt.Placement place, Logs.Stream stream, long offset, int lastLines, OutputStream out)
            throws IOException, InterruptedException {
        long[] position = {offset};
        return session.exchange(client -> {
            int lines = position[0] == offset ? lastLines : 0;
            position[0] = client.call(
                            new Logs.ReadLog(job, place.node(), place.run(), stream, position[0], lines, 0, false, 0))
                    .offset();
            try (InputStream in = client.bytes()) {
                byte[] buffer = new byte[1 << 16];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                    position[0] += count;
                }
            }
            out.flush();
            return position[0];
        });
    }

    /** Writes the log as one JSON string, without holding it. */
    void write(Attempt.Placement place, Logs.Stream stream, int lastLines, JsonGenerator json)
            throws IOException, InterruptedException {
        Client client = session.client();
        client.call(new Logs.ReadLog(job, place.node(), place.run(), stream, 0, lastLines, 0, false, 0));
        try (InputStream in = client.bytes()) {
            json.writeString(new InputStreamReader(in, StandardCharsets.UTF_8), -1);
        }
    }

    /** The last lines of a task's errors, safe to print. */
    public List<String> lastErrors(TaskStatus task) throws IOException, InterruptedException {
        Attempt attempt = task.lastAttempt();
        List<String> lines = new ArrayList<>();
        if (attempt == null || !mayHaveOutput(attempt, Logs.Stream.ERR)) {
            return lines;
        }
        for (Attempt.Placement place : attempt.placements()) {
            Logs.ReadLog request = new Logs.ReadLog(
                    job, place.node(), place.run(), Logs.Stream.ERR, 0, LAST_ERROR_LINES, LAST_ERROR_BYTES, false, 0);
            try {
                String text = session.exchange(client -> {
                    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                    client.download(request, bytes);
                    return bytes.toString(StandardCharsets.UTF_8);
                });
                text.lines()
                        .forEach(line -> lines.add(Printable.shorten(line.replace("\t", "    "), WIDEST_ERROR_LINE)));
            } catch (RefusedException unavailable) {
                lines.add(Printable.line("(" + unavailable.getMessage() + ")"));
            }
        }
        return lines.subList(Math.max(0, lines.size() - LAST_ERROR_LINES), lines.size());
    }
}
