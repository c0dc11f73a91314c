package org.dandori.internal.home;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * An account's state. The shared part may be on NFS and seen by many hosts; it holds only small files that are replaced
 * whole. Databases, sockets, locks, caches and an agent's identity go in the local part. Folders are made on demand,
 * for the account alone.
 */
public final class Home {
    public static final String VARIABLE = "DANDORI_HOME";

    private static final int LONGEST_SOCKET_PATH = 100;

    private final Path shared;
    private final Path local;
    private final String host;

    private Home(Path shared, Path local, String host) {
        this.shared = shared;
        this.local = local;
        this.host = host;
    }

    /** {@code $DANDORI_HOME}, else {@code ~/.dandori} with its local part under {@code /var/tmp} if that is remote. */
    public static Home fromEnvironment() {
        return fromEnvironment(System.getenv());
    }

    public static Home fromEnvironment(Map<String, String> environment) {
        String chosen = environment.getOrDefault(VARIABLE, "");
        if (!chosen.isEmpty()) {
            return at(Path.of(chosen), hostName(environment));
        }
        Path folder = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".dandori");
        Home home = at(folder, hostName(environment));
        try {
            if (Files.isDirectory(home.local)
                    || !NetworkFolders.mountOf(home.shared()).isRemote()) {
                return home;
            }
            return new Home(home.shared, PrivateFiles.folderAmongOthers(Path.of("/var/tmp")), home.host);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    public static Home at(Path folder) {
        return at(folder, hostName());
    }

    /** The home as the named host sees it. */
    public static Home at(Path folder, String host) {
        Path shared = folder.toAbsolutePath().normalize();
        return new Home(shared, shared.resolve("hosts").resolve(host), host);
    }

    /** This machine's name up to its first dot. {@code $DANDORI_HOST} overrides it, for machines whose name changes. */
    public static String hostName() {
        return hostName(System.getenv());
    }

    private static String hostName(Map<String, String> environment) {
        String name = environment.getOrDefault("DANDORI_HOST", "");
        try {
            if (name.isEmpty()) {
                Path kernel = Path.of("/proc/sys/kernel/hostname");
                name = Files.exists(kernel)
                        ? Files.readAllLines(kernel).get(0)
                        : InetAddress.getLocalHost().getHostName();
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot tell this machine's name; set DANDORI_HOST", e);
        }
        int dot = name.indexOf('.');
        return (dot > 0 ? name.substring(0, dot) : name).replace('/', '-');
    }

    public String host() {
        return host;
    }

    /** What a job must name to be leased to this account's scheduler on this host. */
    public String schedulerName() {
        return "dandori@" + host;
    }

    public Path shared() {
        return PrivateFiles.folder(shared);
    }

    public Path local() {
        return PrivateFiles.folder(local);
    }

    /** A folder of the local part: {@code manager}, {@code agent}, {@code scheduler}. */
    public Path local(String part) {
        return PrivateFiles.folder(local.resolve(part));
    }

    /** Where a Unix socket goes: in the local part, unless the path would be too long for the kernel. */
    public Path socket(String name) {
        return shortEnough(local().resolve(name + ".sock"));
    }

    /** The path itself if a socket can have it, or else a private one in /tmp that stands for it. */
    public static Path shortEnough(Path usual) {
        byte[] path = usual.toString().getBytes(StandardCharsets.UTF_8);
        if (path.length <= LONGEST_SOCKET_PATH) {
            return usual;
        }
        try {
            return PrivateFiles.folderAmongOthers(Path.of("/tmp")).resolve(UUID.nameUUIDFromBytes(path) + ".sock");
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** The file for a {@link ProcessLock} on this host. */
    public Path lockFile(String name) {
        return local().resolve(name + ".lock");
    }

    public Path domainFile() {
        return shared.resolve("domain.json");
    }

    public Optional<RecordedDomain> domain() throws IOException {
        return PrivateFiles.read(domainFile(), RecordedDomain.class);
    }

    public void record(RecordedDomain domain) throws IOException {
        PrivateFiles.write(domainFile(), domain);
    }
}
