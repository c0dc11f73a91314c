package org.dandori.remote.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.HostKey;
import com.jcraft.jsch.HostKeyRepository;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.UserInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.dandori.internal.text.ShellWords;
import org.jspecify.annotations.Nullable;

/**
 * What the known_hosts files say of one host. JSch's own class takes a single file, knows no patterns, and rewrites
 * the whole file to add a line; this one only ever appends.
 */
final class KnownHosts implements HostKeyRepository {
    private record Entry(HostKey key, String file, int line) {}

    private static final String AUTHORITY = "@cert-authority";

    private final Hop hop;
    private final List<Entry> entries = new ArrayList<>();
    private @Nullable HostKey offered;

    KnownHosts(Hop hop) throws IOException {
        this.hop = hop;
        for (String file : hop.knownHosts()) {
            List<String> lines = lines(Path.of(file));
            for (int i = 0; i < lines.size(); i++) {
                read(lines.get(i).strip(), file, i + 1);
            }
        }
    }

    private static List<String> lines(Path file) throws IOException {
        return Files.isReadable(file) ? Files.readAllLines(file, ISO_8859_1) : List.of();
    }

    private void read(String line, String file, int number) {
        String[] words = line.split("\\s+", -1);
        int first = line.startsWith("@") ? 1 : 0;
        try {
            if (words.length >= first + 3
                    && !line.startsWith("#")
                    && (namesThisHost(words[first], hop.keyName())
                            // Where nothing is filed under the port, ssh tries the bare name.
                            || (first == 1 && namesThisHost(words[first], principal())))) {
                byte[] key = Base64.getDecoder().decode(words[first + 2]);
                String marker = first == 1 ? words[0] : "";
                entries.add(new Entry(new HostKey(marker, hostOf(marker), HostKey.GUESS, key, null), file, number));
            }
        } catch (JSchException | IllegalArgumentException | IndexOutOfBoundsException e) {
            // ssh also passes over damaged lines and kinds of key that it does not know.
        }
    }

    /** JSch would match an authority's line against a name of its own making, but only those that match are kept. */
    private String hostOf(String marker) {
        return marker.equals(AUTHORITY) ? "*" : hop.keyName();
    }

    /** The name that the host's certificate must bear, which has no port. */
    String principal() {
        return hop.keyName().replaceFirst("^\\[(.*)]:\\d+$", "$1");
    }

    /** Lines of a known_hosts file that vouch for this host as these files do, by its key or by an authority. */
    List<String> lines() {
        return entries.stream()
                .map(Entry::key)
                .map(key -> String.join(" ", key.getMarker(), hop.keyName(), key.getType(), key.getKey())
                        .strip())
                .toList();
    }

    private boolean namesThisHost(String patterns, String name) {
        if (patterns.startsWith("|1|")) {
            return patterns.equals(hashedName(Base64.getDecoder().decode(patterns.split("\\|", -1)[2])));
        }
        boolean named = false;
        for (String pattern : patterns.toLowerCase(Locale.ROOT).split(",", -1)) {
            boolean negated = pattern.startsWith("!");
            String quoted = Pattern.quote(negated ? pattern.substring(1) : pattern);
            if (name.matches(quoted.replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"))) {
                if (negated) {
                    return false;
                }
                named = true;
            }
        }
        return named;
    }

    private String hashedName(byte[] salt) {
        try {
            Mac mac = Mac.getInstance("HmacSHA1");
            mac.init(new SecretKeySpec(salt, "HmacSHA1"));
            Base64.Encoder base64 = Base64.getEncoder();
            return "|1|" + base64.encodeToString(salt) + "|"
                    + base64.encodeToString(mac.doFinal(hop.keyName().getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public int check(String host, byte[] key) {
        try {
            offered = new HostKey(hop.keyName(), key);
        } catch (JSchException e) {
            return CHANGED;
        }
        if (objection().isPresent()) {
            return CHANGED;
        }
        return isNew() && hop.newKeys() != Hop.NewKeys.ACCEPT ? NOT_INCLUDED : OK;
    }

    /** Why the key that the server offered must not be trusted, whatever the user or the configuration says. */
    Optional<String> objection() {
        Optional<Entry> revoked =
                marked("@revoked").stream().filter(this::isOffered).findFirst();
        if (revoked.isPresent()) {
            return revoked.map(entry -> "its host key is revoked in " + entry.file() + ", line " + entry.line());
        }
        if (offered == null || marked("").stream().anyMatch(this::isOffered)) {
            return Optional.empty();
        }
        return marked("").stream()
                .findFirst()
                .map(entry -> "its host key has changed (now " + fingerprint() + "; the old one is in " + entry.file()
                        + ", line " + entry.line() + "). If you know why, forget the old one with: "
                        + ShellWords.join(List.of("ssh-keygen", "-f", entry.file(), "-R", hop.keyName())));
    }

    /** Whether the server offered a key and no file knows one for this host. */
    boolean isNew() {
        return offered != null && marked("").isEmpty();
    }

    /** Whether the offered key has been added to the files since they were read. */
    boolean isKnownByNow() throws IOException {
        return new KnownHosts(hop).marked("").stream().anyMatch(this::isOffered);
    }

    String fingerprint() {
        return offered == null ? "" : offered.getType() + " " + offered.getFingerPrint(new JSch());
    }

    /** Trusts the offered key from now on. */
    void remember() throws IOException {
        if (offered == null || !isNew()) {
            return;
        }
        Path file = Path.of(hop.knownHosts().get(0)).toAbsolutePath();
        byte[] salt = new byte[20];
        new SecureRandom().nextBytes(salt);
        String line = String.join(
                " ", hop.hashNames() ? hashedName(salt) : hop.keyName(), offered.getType(), offered.getKey());
        synchronized (KnownHosts.class) {
            Path folder = file.resolveSibling("");
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(
                        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            String before = Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
            String separator = before.isEmpty() || before.endsWith("\n") ? "" : "\n";
            if (!isKnownByNow()) {
                Files.writeString(file, separator + line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        }
        entries.add(new Entry(offered, file.toString(), 0));
    }

    private List<Entry> marked(String marker) {
        return entries.stream()
                .filter(entry -> entry.key().getMarker().equals(marker))
                .toList();
    }

    private boolean isOffered(Entry entry) {
        return offered != null && entry.key().getKey().equals(offered.getKey());
    }

    @Override
    public HostKey[] getHostKey() {
        return entries.stream().map(Entry::key).toArray(HostKey[]::new);
    }

    @Override
    public HostKey[] getHostKey(String host, @Nullable String type) {
        return marked("").stream()
                .map(Entry::key)
                .filter(key -> type == null || key.getType().equals(type))
                .toArray(HostKey[]::new);
    }

    @Override
    public String getKnownHostsRepositoryID() {
        return hop.knownHosts().get(0);
    }

    // JSch changes a repository only when its own checking is lax, which it never is here.

    @Override
    public void add(HostKey key, UserInfo user) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void remove(String host, String type) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void remove(String host, String type, byte[] key) {
        throw new UnsupportedOperationException();
    }
}
