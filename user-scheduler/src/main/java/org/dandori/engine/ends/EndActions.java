package org.dandori.engine.ends;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;

/** An account's {@link EndAction}s, a file each. One that has been carried out is kept, as its job may be retried. */
public final class EndActions {
    private static final Duration KEPT = Duration.ofDays(90);

    private final Path root;
    private final Path waiting;
    private final Path done;
    private final Path notices;

    public EndActions(Home home) {
        root = home.local().resolve("on-end");
        waiting = root.resolve("waiting");
        done = root.resolve("done");
        notices = root.resolve("notices");
    }

    /** Whether the account has ever had one, which is all that most commands need ask. */
    public boolean areUsed() {
        return Files.isDirectory(root);
    }

    public void add(EndAction action) throws IOException {
        PrivateFiles.write(waiting.resolve(name(action.domain(), action.job())), action);
    }

    /** The job is under way again. */
    public void renew(String domain, String job) throws IOException {
        try {
            Files.move(
                    done.resolve(name(domain, job)),
                    waiting.resolve(name(domain, job)),
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (NoSuchFileException none) {
            // It has no action, or that is waiting already.

        }
    }

    /** The ids of the jobs whose actions are yet to be carried out; of any domain, for an empty one. */
    public List<String> waiting(String domain) throws IOException {
        String start = domain.isEmpty() ? "" : name(domain, "");
        return list(waiting).stream()
                .map(file -> String.valueOf(file.getFileName()))
                .filter(name -> name.startsWith(start))
                .map(name -> name.substring(name.indexOf('-') + 1))
                .toList();
    }

    Optional<EndAction> read(String domain, String job) throws IOException {
        return PrivateFiles.read(waiting.resolve(name(domain, job)), EndAction.class);
    }

    void finish(EndAction action) throws IOException {
        PrivateFiles.write(done.resolve(name(action.domain(), action.job())), action);
        Files.deleteIfExists(waiting.resolve(name(action.domain(), action.job())));
    }

    /** Where its command prints. */
    Path log(EndAction action) {
        return PrivateFiles.folder(done).resolve(name(action.domain(), action.job()) + ".log");
    }

    /** Leaves word for the account's next command. */
    void note(String domain, String job, String problem) throws IOException {
        PrivateFiles.write(
                notices.resolve(name(domain, job)),
                ("--on-end of job " + job + ": " + problem).getBytes(StandardCharsets.UTF_8));
    }

    /** Each is given once. */
    public List<String> takeNotices() throws IOException {
        List<String> taken = new ArrayList<>();
        for (Path file : list(notices)) {
            try {
                String text = Files.readString(file);
                Files.delete(file);
                taken.add(text);
            } catch (NoSuchFileException takenByAnother) {
                // Two commands began at once, and the other one says it.
            }
        }
        return taken;
    }

    void prune() throws IOException {
        for (Path file : list(done)) {
            if (Files.getLastModifiedTime(file).toInstant().plus(KEPT).isBefore(Instant.now())) {
                Files.deleteIfExists(file);
            }
        }
    }

    /** Less drafts. */
    private static List<Path> list(Path folder) throws IOException {
        return !Files.isDirectory(folder)
                ? List.of()
                : Disk.children(folder).stream()
                        .filter(file -> !String.valueOf(file.getFileName()).startsWith("."))
                        .toList();
    }

    private static String name(String domain, String job) {
        return Digests.of(domain).substring(0, 12) + "-" + job.replace('/', '_');
    }
}
