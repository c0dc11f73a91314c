package org.dandori.cli.failures;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.engine.ends.EndAction;
import org.dandori.engine.ends.EndActions;
import org.dandori.internal.protocol.job.JobRequest;

/** The command's part in {@code --on-end}: it leaves the action for the account's scheduler on this machine. */
public final class OnEnd {
    /** Unlike a task, the command runs on this machine, and may use the login. */
    private static final List<String> OF_THE_LOGIN = List.of(
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "XAUTHORITY",
            "XDG_RUNTIME_DIR",
            "DBUS_SESSION_BUS_ADDRESS",
            "SSH_AUTH_SOCK",
            "KRB5CCNAME",
            "TMPDIR");

    private OnEnd() {}

    /** @param env the variables that a task with that command would get */
    public static void arrange(Context context, Session session, String job, String target, Map<String, String> env)
            throws IOException, InterruptedException {
        Map<String, String> all = new HashMap<>(env);
        OF_THE_LOGIN.forEach(
                name -> Optional.ofNullable(context.environment().get(name)).ifPresent(value -> all.put(name, value)));
        double submitted = session.call(new JobRequest.GetStatus(job, "", List.of(), 0, 0))
                .summary()
                .submitted();
        new EndActions(context.home())
                .add(new EndAction(
                        session.welcome().domain(),
                        job,
                        submitted,
                        target,
                        context.folder().toString(),
                        EndAction.isAddress(target) ? Map.of() : all,
                        0));
        session.wakeScheduler();
    }

    /** The job has been retried, and will end again. */
    public static void renew(Context context, Session session, String job) throws IOException, InterruptedException {
        new EndActions(context.home()).renew(session.welcome().domain(), job);
    }
}
