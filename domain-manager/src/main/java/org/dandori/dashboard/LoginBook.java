package org.dandori.dashboard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.wire.Secrets;
import org.jspecify.annotations.Nullable;

/**
 * The tokens in dashboard links, and the port that the links name. Both are kept in a file, so that they outlast the
 * manager. A link ends up in a browser's history, so it expires. Any thread may use it.
 */
public final class LoginBook {
    private static final double LONGEST = 12 * 3600;
    private static final int MOST_PER_USER = 20;

    /** Ended logins are remembered, so that their holders can be told why they fail. */
    private static final int REMEMBERED_PER_USER = 100;

    private final Path file;
    private final DoubleSupplier clock;
    private final Map<String, Entry> byHash = new LinkedHashMap<>();
    private int port;

    /** Whether a login can be used and, if not, why. */
    public enum Standing {
        VALID,
        EXPIRED,
        REVOKED,
        LOGGED_OUT,
        REPLACED
    }

    /**
     * @param ended null unless something ended it before its time
     * @param credential the hash of the one that made it
     */
    record Entry(
            String hash,
            String user,
            double expires,
            @Nullable Standing ended,
            String credential) {
        Standing standing(double now) {
            return ended != null ? ended : now < expires ? Standing.VALID : Standing.EXPIRED;
        }
    }

    /** The file. */
    record Kept(int port, List<Entry> logins) {}

    /** Whose a token is. */
    public record Holder(String user, Standing standing, String credential) {}

    /** @param clock seconds since 1970 */
    public LoginBook(Path file, DoubleSupplier clock) {
        this.file = file;
        this.clock = clock;
    }

    public synchronized void load() throws IOException {
        PrivateFiles.read(file, Kept.class).ifPresent(kept -> {
            port = kept.port();
            kept.logins().forEach(entry -> byHash.put(entry.hash(), entry));
        });
    }

    /** 0 if none has been opened. */
    public synchronized int port() {
        return port;
    }

    /**
     * @param seconds 0 for as long as is allowed
     * @param opened the port opened for it; 0 for none
     */
    public synchronized Charts.Login add(String user, String credential, double seconds, int opened)
            throws IOException {
        double now = clock.getAsDouble();
        List<Entry> theirs = byHash.values().stream()
                .filter(entry -> entry.user().equals(user))
                .toList();
        List<Entry> valid = theirs.stream()
                .filter(entry -> entry.standing(now) == Standing.VALID)
                .toList();
        if (valid.size() >= MOST_PER_USER) {
            end(valid.get(0), Standing.REPLACED);
        }
        theirs.stream()
                .filter(entry -> entry.standing(now) != Standing.VALID)
                .limit(Math.max(0, theirs.size() - REMEMBERED_PER_USER))
                .forEach(entry -> byHash.remove(entry.hash()));
        Charts.Login login =
                new Charts.Login(Secrets.fresh(), seconds > 0 ? Math.min(seconds, LONGEST) : LONGEST, opened);
        String hash = Secrets.hash(login.token());
        byHash.put(hash, new Entry(hash, user, now + login.seconds(), null, credential));
        port = opened != 0 ? opened : port;
        PrivateFiles.write(file, kept());
        return login;
    }

    /** Empty for a token that is no dashboard's. */
    public synchronized Optional<Holder> find(String token) {
        return Optional.ofNullable(byHash.get(Secrets.hash(token)))
                .map(entry -> new Holder(entry.user(), entry.standing(clock.getAsDouble()), entry.credential()));
    }

    public void logOut(String token) throws IOException {
        String hash = Secrets.hash(token);
        endAll(entry -> entry.hash().equals(hash), Standing.LOGGED_OUT);
    }

    public void revoke(String user) throws IOException {
        endAll(entry -> entry.user().equals(user), Standing.REVOKED);
    }

    private synchronized void endAll(Predicate<Entry> chosen, Standing why) throws IOException {
        List<Entry> ending = byHash.values().stream()
                .filter(chosen)
                .filter(entry -> entry.standing(clock.getAsDouble()) == Standing.VALID)
                .toList();
        if (ending.isEmpty()) {
            return;
        }
        ending.forEach(entry -> end(entry, why));
        try {
            PrivateFiles.write(file, kept());
        } catch (IOException full) {
            // Better that everyone logs in again after a restart than that these come back.
            Files.deleteIfExists(file);
        }
    }

    private void end(Entry entry, Standing why) {
        byHash.put(entry.hash(), new Entry(entry.hash(), entry.user(), entry.expires(), why, entry.credential()));
    }

    private Kept kept() {
        return new Kept(port, List.copyOf(byHash.values()));
    }
}
