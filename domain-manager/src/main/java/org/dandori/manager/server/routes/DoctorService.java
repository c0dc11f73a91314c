package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.doctor.Examination;
import org.dandori.internal.protocol.doctor.ExamineNode;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;

/** Passes a request for an examination to a node's agent, and waits for its answer. */
public final class DoctorService implements Service {
    private static final int ANSWER_SECONDS = 30;

    private final AtomicLong tickets = new AtomicLong();
    private final Map<Question, CompletableFuture<Examination>> questions = new ConcurrentHashMap<>();

    /** With the node in it, so that no other can answer. */
    private record Question(String node, long ticket) {}

    @Override
    public void install(ManagerContext manager, Routes routes) {
        routes.add(ExamineNode.class, Access.USERS, (call, request) -> examine(manager, call, request.node()));
        manager.onAgent(
                FromAgent.Examined.class,
                (node, answer) -> questions
                        .getOrDefault(new Question(node, answer.ticket()), new CompletableFuture<>())
                        .complete(answer.examination()));
    }

    private Examination examine(ManagerContext manager, Call call, String name) throws IOException {
        NodeStatus node = manager.ask(call.caller(), new DomainRequest.ListNodes()).nodes().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new RefusedException(Code.NOT_FOUND, "there is no node " + Printable.quote(name)));
        if (node.up() && !node.inventory().can(Ability.DOCTOR)) {
            throw new RefusedException(
                    Code.INCOMPATIBLE, "the agent of " + name + " is too old to be examined; upgrade the node");
        }
        Question question = new Question(name, tickets.incrementAndGet());
        CompletableFuture<Examination> answer = new CompletableFuture<>();
        questions.put(question, answer);
        try {
            if (!node.up()
                    || !manager.tellAgent(
                            name, new ToAgent.Examine(question.ticket(), System.currentTimeMillis() / 1000.0))) {
                throw new RefusedException(Code.UNAVAILABLE, name + " is down; run 'dandori doctor' on that machine");
            }
            return answer.get(ANSWER_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException | ExecutionException silent) {
            throw new RefusedException(Code.UNAVAILABLE, name + " has not answered in " + ANSWER_SECONDS + " s");
        } catch (InterruptedException stopping) {
            throw Threads.interrupted("the manager is stopping");
        } finally {
            questions.remove(question);
        }
    }
}
