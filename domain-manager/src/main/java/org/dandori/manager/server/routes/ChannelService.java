package org.dandori.manager.server.routes;

import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.terminal.ChannelRequest;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Transport;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;

/** Connects a user to a terminal or a port of their own task. It stores nothing: after a restart both sides dial again. */
public final class ChannelService implements Service {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final SecureRandom tickets = new SecureRandom();
    private final Map<Long, Meeting> expected = new ConcurrentHashMap<>();

    /** @param problem the agent's answer; empty if it has something to connect to */
    private record Meeting(
            String node,
            CompletableFuture<String> problem,
            CompletableFuture<Transport> user,
            CompletableFuture<Transport> agent) {}

    @Override
    public void install(ManagerContext manager, Routes routes) {
        routes.add(ChannelRequest.OpenChannel.class, Access.USERS, (call, request) -> open(manager, call, request));
        routes.add(ChannelRequest.JoinChannel.class, Access.NODES, this::join);
    }

    private Done open(ManagerContext manager, Call call, ChannelRequest.OpenChannel request) throws IOException {
        String job = request.job();
        call.requireJob(job);
        // An admin may cancel a job and read its logs, but a terminal would let them act as its user.
        if (!manager.query(domain -> domain.ownerOf(job)).orElse("").equals(call.name())) {
            throw new RefusedException(
                    Refusal.Code.FORBIDDEN, "only the user of job " + job + " may reach its terminal and its ports");
        }
        String node = manager.query(domain -> domain.nodeOfTerminal(job, request.run()))
                .orElseThrow(
                        () -> new RefusedException(Refusal.Code.NOT_FOUND, "the task is not running on a terminal"));
        Meeting meeting =
                new Meeting(node, new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
        long ticket = tickets.nextLong();
        expected.put(ticket, meeting);
        try {
            if (!manager.tellAgent(node, new ToAgent.DialChannel(ticket, request.run(), request.port()))) {
                throw new RefusedException(Refusal.Code.UNAVAILABLE, node + " is not connected to the manager");
            }
            String problem = await(meeting.problem(), node);
            if (!problem.isEmpty()) {
                throw new RefusedException(Refusal.Code.NOT_FOUND, problem);
            }
        } finally {
            expected.remove(ticket);
        }
        call.handOver(link -> pass(link, meeting.user(), meeting.agent(), node));
        return new Done();
    }

    private Done join(Call call, ChannelRequest.JoinChannel request) {
        Meeting meeting = expected.get(request.ticket());
        if (meeting == null
                || !meeting.node().equals(call.name())
                || !meeting.problem().complete(request.problem())) {
            throw new RefusedException(Refusal.Code.NOT_FOUND, "nobody waits for that channel");
        }
        if (request.problem().isEmpty()) {
            call.handOver(link -> pass(link, meeting.agent(), meeting.user(), "the user"));
        }
        return new Done();
    }

    /** Each connection's own thread copies what arrives on it. */
    private static void pass(
            Link link, CompletableFuture<Transport> own, CompletableFuture<Transport> other, String who)
            throws IOException {
        link.writeTimeout(Duration.ZERO);
        Transport near = link.raw();
        own.complete(near);
        near.pumpTo(await(other, who));
    }

    private static <T> T await(CompletableFuture<T> answer, String who) throws IOException {
        try {
            return answer.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException silent) {
            throw new RefusedException(Refusal.Code.UNAVAILABLE, who + " does not answer");
        } catch (InterruptedException stopping) {
            throw Threads.interrupted("the manager is stopping");
        }
    }
}
