package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.Making;

/** Finds the record of the run that made a file. It needs only the job's folder, and no domain. */
public final class Origins {
    private Origins() {}

    /**
     * @param root the job's folder
     * @param files what the run left at the path: one file, or a folder and all in it
     * @param changed those of them that are different now, or gone
     */
    public record Found(Folder root, OutputRecord record, List<FileEntry> files, List<String> changed) {
        /** The inputs that are different now, or gone. */
        public Set<String> changedInputs() {
            Set<String> changed = new HashSet<>();
            record.inputs().forEach((path, digest) -> {
                // What it updated has changed by its own doing, and a folder outside has no checksum of its content.
                boolean comparable = Digests.isDigest(digest)
                        && record.outputs().stream()
                                .noneMatch(output -> output.path().equals(path))
                        && !Files.isDirectory(root.root().resolve(path));
                if (comparable && !digest.equals(digestOf(path))) {
                    changed.add(path);
                }
            });
            return changed;
        }

        private String digestOf(String path) {
            try {
                return root.summed(new FileEntry(path, "", 0, 0, List.of())).digest();
            } catch (IOException gone) {
                return "";
            }
        }

        private double finished() {
            Making made = record.made();
            return made == null ? 0 : made.finished();
        }
    }

    /**
     * Looks in every folder above the file, and above {@code here}, whose jobs may have outputs outside their folder. Of
     * several runs that wrote the path, it is the one whose content is there, and else the latest.
     */
    public static Optional<Found> of(Path file, Path here) throws IOException {
        Set<Path> spellings = new LinkedHashSet<>(List.of(file.normalize(), real(file.normalize())));
        Set<Path> roots = new LinkedHashSet<>();
        for (Path start : Stream.concat(spellings.stream(), Stream.of(here)).toList()) {
            for (Path above = start; above != null; above = above.getParent()) {
                roots.add(above);
            }
        }
        List<Found> all = new ArrayList<>();
        for (Path root : roots) {
            for (Path each : recordsIn(root)) {
                read(each).flatMap(record -> match(root, record, spellings)).ifPresent(all::add);
            }
        }
        return all.stream()
                .max(Comparator.comparing((Found found) -> found.changed().isEmpty())
                        .thenComparingDouble(Found::finished));
    }

    /** The paths that runs have made in a job's folder, less those recorded under these {@link OutputRecord#keyOf keys}. */
    public static Set<String> madeApartFrom(Path root, Set<String> keys) throws IOException {
        Set<String> paths = new HashSet<>();
        for (Path each : recordsIn(root)) {
            if (!keys.contains(String.valueOf(each.getFileName()))) {
                read(each).ifPresent(record -> record.outputs().forEach(file -> paths.add(file.path())));
            }
        }
        return paths;
    }

    private static List<Path> recordsIn(Path root) throws IOException {
        List<Path> records = new ArrayList<>();
        for (String shelf : List.of(FilePaths.MADE, FilePaths.ORIGINS)) {
            if (Files.isReadable(root.resolve(shelf))) {
                records.addAll(Disk.children(root.resolve(shelf)));
            }
        }
        return records;
    }

    /** With its links resolved, as far as it exists. */
    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException missing) {
            Path parent = path.getParent();
            return parent == null ? path : real(parent).resolve(parent.relativize(path));
        }
    }

    private static Optional<OutputRecord> read(Path file) {
        try {
            return Files.isRegularFile(file)
                    ? Optional.of(Json.read(Files.readAllBytes(file), OutputRecord.class))
                    : Optional.empty();
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    private static Optional<Found> match(Path root, OutputRecord record, Set<Path> spellings) {
        List<FileEntry> written = new ArrayList<>(record.outputs());
        record.sideEffects()
                .forEach((path, digest) -> written.add(
                        new FileEntry(path, digest, root.resolve(path).toFile().length(), 0, List.of())));
        return written.stream()
                .filter(file -> spellings.contains(root.resolve(file.path()).normalize()))
                .findFirst()
                .map(named -> {
                    Folder folder = new Folder(root, Rights.OWN);
                    List<FileEntry> files = written.stream()
                            .filter(file -> FilePaths.isUnder(named.path(), file.path()))
                            .toList();
                    return new Found(
                            folder,
                            record,
                            files,
                            files.stream()
                                    .filter(file -> !folder.has(file))
                                    .map(FileEntry::path)
                                    .toList());
                });
    }
}
