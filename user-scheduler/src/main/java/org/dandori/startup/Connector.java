package org.dandori.startup;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.spawning.JobConnection;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.ManagerTerm;

/** Finds an account's domain, and starts it if it is the private one. Commands load this, so it sees no manager class. */
public final class Connector {
    static final String DOMAIN = "domain";

    private static final Duration LONGEST_START = Duration.ofMinutes(2);
    private static final long POLL_MILLIS = 10;
    private static final int MOST_STARTS = 3;

    private final Home home;
    private final Map<String, String> environment;
    private final Consumer<String> notices;

    public Connector(Home home, Map<String, String> environment, Consumer<String> notices) {
        this.notices = notices;
        this.home = home;
        this.environment = environment;
    }

    /** Connects to the recorded domain, first starting the private one if that is all there is. */
    public Client connect() throws IOException, InterruptedException {
        Optional<RecordedDomain> recorded = home.domain();
        Optional<Credential> task = recorded.isPresent() ? Optional.empty() : JobConnection.credential(environment);
        if (task.isPresent()) {
            // A domain started from inside a task would end with it, and is never what was meant.
            return Client.connect(task.get());
        }
        if (recorded.isPresent() && !recorded.get().runsAt(home)) {
            return connectElsewhere(recorded.get());
        }
        Optional<Client> client = tryHere();
        if (client.isPresent()) {
            return Builds.isOlder(home, DOMAIN) ? replaceOlder(client.get()) : client.get();
        }
        long deadline = System.nanoTime() + LONGEST_START.toNanos();
        while (DomainSettings.read(home).deliberate()) {
            if (process().isEmpty() || System.nanoTime() > deadline) {
                throw new IOException("your domain is not running; 'dandori domain start' starts it, with its jobs");
            }
            Thread.sleep(POLL_MILLIS);
            client = tryHere();
            if (client.isPresent()) {
                return client.get();
            }
        }
        return startHere(new DomainStart(DomainSettings.PRIVATE, "", 0));
    }

    /** Starts this host's domain in the background unless it runs, and connects once it is ready. */
    public Client startHere(DomainStart request) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + LONGEST_START.toNanos();
        Background started = null;
        int starts = 0;
        while (System.nanoTime() < deadline) {
            Optional<Client> client = tryHere();
            if (client.isPresent()) {
                return client.get();
            }
            if (DomainLock.forwards(home)) {
                throw new IOException(replaced(home));
            }
            // Of racing commands each may start a process; all but the one that gets the lock end at once.
            if ((started == null || !started.isAlive()) && process().isEmpty()) {
                if (started != null
                        && (starts == MOST_STARTS || started.exitStatus() != DomainLock.TakenException.EXIT_STATUS)) {
                    throw new IOException("the domain did not start: " + started.lastWords() + "\nIts log is " + log());
                }
                List<String> java = Background.java(environment, request.settings());
                started = Background.start(home, environment, DOMAIN, java, mainOf(request), notices);
                starts++;
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw new IOException("the domain is not ready after " + LONGEST_START.toMinutes() + " minutes; see " + log());
    }

    /** What to say where the home's manager has a successor. */
    public static String replaced(Home home) throws IOException {
        String place = home.domain()
                .map(domain -> domain.credential().term())
                .map(ManagerTerm::place)
                .orElse("another machine");
        return "this machine's manager has been replaced by the one on " + place
                + ". It now only forwards whoever has not followed yet; 'dandori domain stop' ends that";
    }

    /** Replaces a domain of an older build now if that disturbs no task, and otherwise leaves it word to do so later. */
    private Client replaceOlder(Client older) throws IOException, InterruptedException {
        DomainSettings settings = DomainSettings.read(home);
        if (settings.foreground()) {
            notices.accept("The domain runs an older Dandori; restart it when convenient.");
            return older;
        }
        if (runsTasksHere(older)) {
            if (!Files.exists(Builds.successorFile(home))) {
                notices.accept(
                        "The domain runs an older Dandori, and will be replaced once its tasks here have ended.");
            }
            PrivateFiles.write(
                    Builds.successorFile(home), new Builds.Successor(Background.java(environment, settings)));
            return older;
        }
        older.close();
        // A racing command may have replaced it since we looked.
        if (Builds.isOlder(home, DOMAIN)) {
            Stopper.stop(home.lockFile(DOMAIN));
        }
        return startHere(new DomainStart(settings, "", 0));
    }

    /** Tasks on other nodes run on through a restart; those in the manager's own process would not. */
    static boolean runsTasksHere(Client client) throws IOException {
        return client.call(new DomainRequest.ListNodes()).nodes().stream()
                .anyMatch(node -> node.inventory().local() && !node.running().isEmpty());
    }

    static List<String> mainOf(DomainStart request) {
        return List.of("org.dandori.startup.DomainProcess", Json.text(request));
    }

    /** Whether the next {@link #connect} would start the private domain. */
    public boolean wouldStart() throws IOException {
        return home.domain().map(domain -> domain.runsAt(home)).orElse(true)
                && process().isEmpty()
                && !DomainSettings.read(home).deliberate();
    }

    /** The id of the process that runs the domain on this host. */
    public OptionalLong process() throws IOException {
        return ProcessLock.holder(home.lockFile(DOMAIN));
    }

    public Path log() {
        return Background.logFile(home, DOMAIN);
    }

    private Optional<Client> tryHere() throws IOException {
        Optional<RecordedDomain> recorded = DomainLock.isReady(home) ? home.domain() : Optional.empty();
        if (recorded.isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(Client.connect(recorded.get().from(home)));
        } catch (RefusedException e) {
            if (e.code() != Refusal.Code.UNAVAILABLE) {
                throw e;
            }
            return Optional.empty();
        } catch (ClosedByInterruptException e) {
            throw e;
        } catch (IOException stopping) {
            return Optional.empty();
        }
    }

    private Client connectElsewhere(RecordedDomain domain) throws IOException {
        Credential credential = domain.from(home);
        ManagerTerm term = credential.term();
        if (credential.endpoint().addresses().isEmpty() && term != null) {
            throw new IOException(
                    "your domain was restored on " + term.host() + ", and only that machine can reach it");
        }
        if (credential.endpoint().addresses().isEmpty()) {
            throw new IOException("your domain is on " + domain.host()
                    + ", which shares this home folder, and only that"
                    + " machine can reach it.\nOpen it there with 'dandori domain start --listen :7470', or set "
                    + Home.VARIABLE + " here for a separate domain.\nIf this machine used to be called " + domain.host()
                    + ", set DANDORI_HOST=" + domain.host() + ".");
        }
        Client client = Client.connect(credential);
        domain.follow(home, client.welcome());
        return client;
    }
}
