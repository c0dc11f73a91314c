package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.server.Bench.refused;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.doctor.ExamineNode;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Secrets;
import org.dandori.internal.wire.Welcome;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Routes;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Walks the real route table, so a new route is covered as soon as it exists. */
class RoutesTest {
    enum Who {
        REMOTE_ADMIN,
        READ_ONLY_ADMIN,
        USER,
        NODE,
        TASK
    }

    private static final String SLURM = " submitSlurmJob describeCluster listSlurmJobs cancelSlurmJobs signalSlurmJob"
            + " requeueSlurmJob updateSlurmJob awaitAllocation beginStep endStep postParcel collectParcels";

    /** Written out apart from the table under test. A route that is not named here must be for admins alone. */
    private static final Map<Who, Set<String>> OPEN = Map.of(
            Who.USER, words("""
                    getChart getReport openDashboard openChannel listTasks getTask getReasons
                    getStatus watch getTable cancel suspend resume retry move setPolicy why spawn await readLog addTasks submit
                    listJobs listNodes examineNode listUsers listTeams getUsage getOverview getInfo inviteUser revokeUser listPools getBuild
                    survey markFolder lacking putContents putUnsummed getContents listFiles delivered listChildOutputs
                    clearCaches listResults makeToken listTokens revokeToken reportUsage listValues dropValues returnValue""" + SLURM),
            Who.TASK, words("""
                    getStatus watch getTable cancel suspend resume retry move setPolicy why spawn await readLog
                    getReasons listChildOutputs delivered postOrders awaitOrder returnValue""" + SLURM),
            Who.NODE, words("""
                    pauseNode resumeNode removeNode keepLog joinChannel getBuild getJar
                    lacking putContents putUnsummed getContents resolve locate fetched placed answer sound"""));

    /** All that a read-only token may ask. Any other request of an admin's is audited. */
    private static final Set<String> READING = words("""
            getStatus watch getTable why getReasons readLog listFiles getContents getChart getReport listTasks getTask
            listResults listJobs listNodes listUsers listTeams getUsage getOverview getInfo listMachines listPools
            getBuild getBackups listValues describeCluster listSlurmJobs examineNode listAudit reportUsage listTokens""");

    private static Bench bench;
    private static String victimsJob;
    private static final Map<Who, Credential> CALLERS = new HashMap<>();
    /** A connection is used again after a refusal, which leaves no stream behind. */
    private static final Map<Who, Client> CLIENTS = new HashMap<>();

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+"));
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        bench = new Bench(Home.at(folder, "here"), "127.0.0.1:0");
        PretendNode victimsNode = bench.addNode("theirs");
        victimsJob = Bench.submit(bench.connect(bench.addUser("victim")), 1);
        victimsNode.next(ToAgent.Start.class);
        victimsNode.log = "private".getBytes(StandardCharsets.UTF_8);
        PretendNode node = bench.addNode("mine");
        Credential user = bench.addUser("other");
        Bench.submit(bench.connect(user), 1);
        Credential founder = bench.manager.credential();
        CALLERS.putAll(Map.of(
                Who.USER,
                user,
                Who.NODE,
                node.credential,
                Who.TASK,
                node.task(node.next(ToAgent.Start.class)),
                Who.REMOTE_ADMIN,
                founder.at(founder.endpoint().remote()),
                Who.READ_ONLY_ADMIN,
                Credential.of(
                        founder.endpoint(),
                        bench.admin
                                .call(new TokenRequest.MakeToken("", 0, true))
                                .secret())));
    }

    @AfterAll
    static void stop() throws IOException {
        bench.close();
    }

    /** A well-formed request that is about someone else wherever it can be. */
    private static Object example(Class<?> type, String field) throws ReflectiveOperationException {
        if (field.equals("contents")) {
            return List.of(new FileRequest.Content("0".repeat(64), 1));
        } else if (type == Task.class) {
            return Bench.tasks(0, 1).get(0);
        } else if (type == String.class) {
            return Map.of("job", victimsJob, "node", "theirs", "user", "victim", "name", "victim", "task", "t0")
                    .getOrDefault(field, "x");
        } else if (type.isPrimitive()) {
            return type == boolean.class ? (Object) true : (Object) (byte) 1;
        } else if (type.isEnum()) {
            return type.getEnumConstants()[0];
        } else if (type.isArray()) {
            return Array.newInstance(type.getComponentType(), 0);
        } else if (!type.isRecord()) {
            return Map.<Class<?>, Object>of(List.class, List.of(), Map.class, Map.of(), Set.class, Set.of())
                    .get(type);
        }
        RecordComponent[] components = type.getRecordComponents();
        Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = components[i].getName().equals("follow")
                    ? false
                    : example(components[i].getType(), components[i].getName());
        }
        return type.getDeclaredConstructor(
                        Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new))
                .newInstance(values);
    }

    private static @Nullable Code outcome(Who who, Routes.Route route)
            throws IOException, ReflectiveOperationException {
        Request<?> request = (Request<?>) example(route.type(), "");
        Client client = CLIENTS.remove(who);
        client = client == null ? bench.connect(CALLERS.get(who)) : client;
        try {
            if (request instanceof Request.Upload<?> upload) {
                client.upload(upload, out -> {});
            } else {
                client.call(request);
            }
            return null;
        } catch (RefusedException e) {
            CLIENTS.put(who, client);
            return e.code();
        }
    }

    @Test
    void eachRouteRefusesEveryKindOfCallerThatItIsNotFor() throws Exception {
        SoftAssertions softly = new SoftAssertions();
        assertThat(bench.manager.routes().all()).hasSizeGreaterThan(40);
        for (Routes.Route route : bench.manager.routes().all()) {
            for (Who who : OPEN.keySet()) {
                if (!OPEN.get(who).contains(route.name())) {
                    softly.assertThat(outcome(who, route))
                            .as(route.name() + " by " + who)
                            .isEqualTo(Code.FORBIDDEN);
                }
            }
            if (route.access() == Access.FOUNDER) {
                softly.assertThat(outcome(Who.REMOTE_ADMIN, route))
                        .as(route.name())
                        .isEqualTo(Code.FORBIDDEN);
            }
        }
        softly.assertAll();
    }

    @Test
    void aReadOnlyTokenChangesNothingByAnyWayIn() throws Exception {
        Credential token = CALLERS.get(Who.READ_ONLY_ADMIN);
        SoftAssertions softly = new SoftAssertions();
        for (Routes.Route route : bench.manager.routes().all()) {
            if (!READING.contains(route.name())) {
                softly.assertThat(outcome(Who.READ_ONLY_ADMIN, route))
                        .as(route.name())
                        .isEqualTo(Code.FORBIDDEN);
            }
        }
        softly.assertAll();
        refused(Code.FORBIDDEN, () -> Link.connect(token, Role.SCHEDULER));
        String job = "{\"job\":\"" + victimsJob + "\"}";
        assertThat(Http.post(token, "cancel", job).body()).contains("read-only");
        assertThat(Http.post(token, "getStatus", job).body()).contains("\"state\":\"running\"");
        assertThat(Http.send(token.endpoint(), "GET", "/metrics", token.token(), "")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void noOpenRouteReachesAnothersJobNodeOrUser() throws Exception {
        SoftAssertions softly = new SoftAssertions();
        for (Routes.Route route : bench.manager.routes().all()) {
            boolean aboutSomeone = Arrays.stream(route.type().getRecordComponents())
                    .anyMatch(field -> Set.of("job", "node", "user", "everyone").contains(field.getName()));
            for (Who who : OPEN.keySet()) {
                // A node's copy of a log is filed under that node's own name, which LogsTest shows.
                // Any user may have any node examined.
                if (aboutSomeone
                        && route.type() != ExamineNode.class
                        && OPEN.get(who).contains(route.name())
                        && route.type() != Logs.KeepLog.class) {
                    softly.assertThat(outcome(who, route))
                            .as(route.name() + " by " + who)
                            .isIn(Code.FORBIDDEN, Code.NOT_FOUND);
                }
            }
        }
        softly.assertAll();
        assertThat(bench.summary(victimsJob).state()).isEqualTo(State.RUNNING);
    }

    @Test
    void nothingIsServedWithoutAGoodToken() throws Exception {
        Endpoint endpoint = CALLERS.get(Who.USER).endpoint();
        for (Role role : Role.values()) {
            for (String token : List.of(
                    "", Secrets.fresh(), Secrets.hash(CALLERS.get(Who.USER).token()))) {
                refused(Code.UNAUTHENTICATED, () -> Link.connect(Credential.of(endpoint, token), role));
            }
        }
        refused(Code.FORBIDDEN, () -> Link.connect(CALLERS.get(Who.USER), Role.AGENT));
        refused(Code.FORBIDDEN, () -> Link.connect(CALLERS.get(Who.TASK), Role.AGENT));
        refused(Code.FORBIDDEN, () -> Link.connect(CALLERS.get(Who.TASK), Role.SCHEDULER));
        refused(Code.FORBIDDEN, () -> Link.connect(CALLERS.get(Who.NODE), Role.SCHEDULER));
        Endpoint socket = bench.manager.credential().endpoint();
        for (Routes.Route route : bench.manager.routes().all()) {
            try (Link link = new Link(Dialer.dial(socket))) {
                link.send(example(route.type(), ""));
                link.flush();
                refused(Code.BAD_INPUT, () -> link.receive(Welcome.class));
            }
            assertThat(Http.post(Credential.of(socket, ""), route.name(), "{}").status())
                    .as(route.name())
                    .isEqualTo(401);
            assertThat(Http.post(Credential.of(socket, Secrets.fresh()), route.name(), "{}")
                            .status())
                    .as(route.name())
                    .isEqualTo(401);
        }
        assertThat(Http.send(endpoint, "GET", "/metrics", "", "").status()).isEqualTo(401);
        assertThat(Http.send(endpoint, "GET", "/api/v1", "", "").status()).isEqualTo(401);
    }

    @Test
    void httpTakesTheSameRoutesWithTheSameRights() throws Exception {
        Credential user = CALLERS.get(Who.USER);
        Credential admin = CALLERS.get(Who.REMOTE_ADMIN);
        String job = "{\"job\":\"" + victimsJob + "\"";
        assertThat(Http.post(user, "listNodes", "").body()).contains("\"name\":\"theirs\"", "\"usedGpus\":0");
        assertThat(Http.post(user, "stopManager", "").status()).isEqualTo(403);
        assertThat(Http.post(user, "getStatus", job + "}").status()).isIn(403, 404);
        assertThat(Http.post(admin, "getStatus", job + "}").body()).contains("\"state\":\"running\"");
        Http log = Http.post(admin, "readLog", job + ",\"node\":\"theirs\",\"run\":1,\"stream\":\"out\",\"offset\":3}");
        assertThat(log.body()).isEqualTo("vate");
        assertThat(log.head()).contains("Dandori-Reply: {\"offset\":3,\"size\":7}");
        assertThat(Http.post(admin, "cancel", job + ",\"tsk\":\"t9\"}").body()).contains("did you mean 'task'");
        assertThat(Http.post(admin, "addTasks", "{}").status()).isEqualTo(400);
        assertThat(Http.post(admin, "listNode", "").status()).isEqualTo(404);
        assertThat(Http.send(user.endpoint(), "GET", "/api/v1", user.token(), "")
                        .body())
                .contains("{\"name\":\"backup\",\"who\":\"admins\"}");
        assertThat(Http.send(user.endpoint(), "GET", "/metrics", user.token(), "")
                        .body())
                .contains("dandori_nodes{state=\"up\"} 2.0", "dandori_user_cpus{user=\"victim\"} 1.0");
        assertThat(Http.send(
                                user.endpoint(),
                                "GET",
                                "/metrics",
                                CALLERS.get(Who.NODE).token(),
                                "")
                        .status())
                .isEqualTo(403);
    }
}
