package org.dandori.internal.spawning;

import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.TaskToken;
import org.jspecify.annotations.Nullable;

/** A running task's connection to its job, made at the first call and again after a break. One thread uses it. */
public final class JobConnection implements Closeable {
    private final Credential credential;
    private final String job;
    private final Consumer<String> notices;
    private @Nullable Client client;

    /** Something done over one connection, and safe to repeat. */
    interface Exchange<R> {
        R with(Client client) throws IOException;
    }

    /** @throws InputException outside a task */
    JobConnection(Map<String, String> environment, Consumer<String> notices) {
        credential = credential(environment)
                .orElseThrow(
                        () -> new InputException("only a running task can add tasks to its job, and this is none ($"
                                + TaskVariables.TOKEN + " is not set); 'dandori run' starts a job"));
        job = TaskToken.parse(credential.token()).orElseThrow().job();
        this.notices = notices;
    }

    /** The credential of the task that has these variables; empty outside a task. */
    public static Optional<Credential> credential(Map<String, String> environment) {
        String socket = environment.getOrDefault(TaskVariables.SOCKET, "");
        String token = environment.getOrDefault(TaskVariables.TOKEN, "");
        return socket.isEmpty() || TaskToken.parse(token).isEmpty()
                ? Optional.empty()
                : Optional.of(Credential.of(Endpoint.unix(Path.of(socket)), token));
    }

    String job() {
        return job;
    }

    <R> R call(Request<R> request) throws IOException, InterruptedException {
        return exchange(connection -> connection.call(request));
    }

    /** Waits for the manager as long as it takes: if that outlasts the lease, the agent freezes the task anyway. */
    <R> R exchange(Exchange<R> exchange) throws IOException, InterruptedException {
        Backoff pauses = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
        for (int failures = 1; ; failures++) {
            try {
                if (client == null) {
                    client = Client.connect(credential);
                }
                return exchange.with(client);
            } catch (ConnectException agentGone) {
                throw new IOException("the agent that started this task has gone", agentGone);
            } catch (FileSystemException own) {
                close();
                throw own;
            } catch (IOException lost) {
                close();
            } catch (RefusedException refused) {
                if (refused.code() != Refusal.Code.UNAVAILABLE) {
                    throw refused;
                }
                close();
                if (failures == 1) {
                    notices.accept(refused.refusal().message());
                }
            }
            if (failures == 2) {
                notices.accept("Waiting for the manager to come back.");
            }
            Thread.sleep(pauses.next().toMillis());
        }
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }
}
