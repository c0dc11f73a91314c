package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Invite;
import org.dandori.manager.Services;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** A real manager in this process, with helpers to talk to it as users and nodes do. */
final class Bench implements Closeable {
    final Home home;
    Manager manager;
    Client admin;
    private final List<Closeable> open = new ArrayList<>();

    Bench(Path folder) throws IOException {
        this(Home.at(folder, "here"), "");
    }

    Bench(Home home, String listen) throws IOException {
        this.home = home;
        start(listen);
    }

    void start(String listen) throws IOException {
        manager = Manager.start(
                ManagerOptions.of(home, Services.all()).withFounder("boss").withListen(listen));
        admin = connect(manager.credential());
    }

    void restart() throws IOException {
        close();
        start("");
    }

    Client connect(Credential credential) throws IOException {
        return keep(Client.connect(credential));
    }

    <T extends Closeable> T keep(T closeable) {
        open.add(closeable);
        return closeable;
    }

    static DomainRequest.SetUser user(String name, boolean create, boolean admin) {
        return new DomainRequest.SetUser(name, create, null, admin, null, null, null, null);
    }

    Credential addUser(String name) throws IOException {
        admin.call(user(name, true, false));
        Credential credential = Credential.forUser(Invite.parse(
                admin.call(new ManagerRequest.InviteUser(name, 0, 0)).invite()));
        return credential.welcomed(connect(credential).welcome());
    }

    Invite nodeInvite(int uses) throws IOException {
        return Invite.parse(
                admin.call(new ManagerRequest.InviteNode("", 0, uses)).invite());
    }

    PretendNode addNode(String name) throws IOException {
        PretendNode node = keep(new PretendNode(Credential.forNode(nodeInvite(1), name)));
        node.connect(List.of());
        return node;
    }

    static List<Task> tasks(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> Task.builder("t" + i, new Command.Shell("true")).build())
                .toList();
    }

    static Submission.Submit job(String key, List<Task> tasks) {
        return new Submission.Submit(key, JobSpec.plain("job", "", ""), tasks, List.of(), List.of());
    }

    static String submit(Client client, int tasks) throws IOException {
        return client.call(job(UUID.randomUUID().toString(), tasks(0, tasks))).job();
    }

    JobSummary summary(String job) throws IOException {
        return admin.call(new JobRequest.GetStatus(job, "", List.of(), 0, 0)).summary();
    }

    static RefusedException refused(Code code, ThrowingCallable action) {
        RefusedException refusal = catchThrowableOfType(RefusedException.class, action);
        assertThat(refusal).as("a refusal with " + code).isNotNull();
        assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
        return refusal;
    }

    @Override
    public void close() throws IOException {
        manager.close();
        for (Closeable closeable : open) {
            closeable.close();
        }
        open.clear();
    }
}
