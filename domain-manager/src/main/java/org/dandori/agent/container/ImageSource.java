package org.dandori.agent.container;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.process.Proc;
import org.dandori.agent.process.ProcessTree;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.jspecify.annotations.Nullable;

/** Where one run's image comes from, and the unpacking of it, which its user does. */
final class ImageSource {
    private static final Duration PATIENCE = Duration.ofHours(12);
    private static final String COPY = "image";
    private static final String SIZE = "size";

    private static final String OPEN_ARCHIVE = """
            if gzip -dc <image >plain 2>/dev/null; then mv plain image; fi
            names=$(tar -tf image 2>/dev/null) || names=
            has() { echo "$names" | grep -qx -e "$1" -e "./$1"; }
            if has manifest.json; then source=docker-archive:image
            elif has index.json; then source=oci-archive:image
            else echo "it is not a whole archive from 'podman save' or 'docker save', nor named *.sif"; exit 1; fi
            """;

    /** It is written through to the disk, as an image with holes in it after a power cut would still run. */
    private static final String FINISH = """
            rm -f image plain
            [ -e root/bin/sh ] || [ -h root/bin/sh ] || [ -h root/bin ] || { echo "it has no /bin/sh"; exit 1; }
            chmod -R u+rwX root
            rm -f root/%1$s; : >root/%1$s
            du -sk root >size
            sync -f root
            """.formatted(ProcessTree.CONTAINER_MARKER);

    private final Assignment run;
    private final ImageName name;
    private final Workspace.@Nullable ImageFile file;

    ImageSource(Assignment run, Workspace place) throws RunException, IOException {
        this.run = run;
        name = ImageName.parse(run.start().task().image());
        file = name instanceof ImageName.InFile ? place.imageFile() : null;
    }

    /**
     * A tag alone is trusted for one job, so that the next pulls it again.
     *
     * @param domain tells the job from one with the same id in another domain, or in a restored one
     */
    String identity(String domain) {
        if (file != null) {
            return file.content().digest() + ImageName.needsApptainer(typed());
        }
        ImageName.InRegistry reference = (ImageName.InRegistry) name;
        return reference.digest().isEmpty()
                ? String.join(" ", reference.whole(), run.start().job(), domain)
                : reference.digest();
    }

    /** Returns the bytes that the folder then holds. */
    long unpack(ContainerRuntime runtime, RuntimeCalls calls, Path folder)
            throws IOException, RunException, InterruptedException {
        String opening;
        if (file != null) {
            copy(file, folder.resolve(COPY));
            opening = ImageName.needsApptainer(typed()) ? "source=" + COPY + "\n" : OPEN_ARCHIVE;
        } else {
            opening = "source=" + ShellWords.quote("docker://" + ((ImageName.InRegistry) name).whole()) + "\n";
        }
        boolean plainHttp = name instanceof ImageName.InRegistry reference && reference.isOnLoopback();
        Scratch scratch = calls.open(run.account(), null);
        try {
            String text = "umask 022\n" + opening + runtime.unpacking(scratch, plainHttp) + FINISH;
            Optional<String> problem = calls.run(runtime, scratch, List.of("/bin/sh", "-ec", text), folder, PATIENCE);
            if (problem.isPresent()) {
                throw unusable(problem.get());
            }
        } finally {
            calls.close(scratch);
        }
        String size = Proc.words(run.asUser(() -> Files.readString(folder.resolve(SIZE))))
                .get(0);
        return 1024 * Long.parseLong(size);
    }

    /** What is unpacked is then certain to be what was summed, and the user can read it wherever it came from. */
    private void copy(Workspace.ImageFile from, Path to) throws IOException, RunException {
        try (InputStream in = new BufferedInputStream(
                        Channels.newInputStream(from.opener().open()));
                OutputStream out = run.asUser(() -> Files.newOutputStream(to, StandardOpenOption.CREATE_NEW))) {
            in.mark(64);
            String start = new String(in.readNBytes(64), StandardCharsets.ISO_8859_1);
            in.reset();
            // Apptainer would take any other file for a recipe, and carry that out.
            if (ImageName.needsApptainer(typed()) && !start.contains("SIF_MAGIC") && !start.contains("hsqs")) {
                throw unusable("it is not in Apptainer's format");
            }
            Digests.copy(in, out, from.content());
        } catch (Digests.MismatchException | EOFException changed) {
            throw new RunException(
                    Ending.Kind.FAILED, "the image " + Printable.quote(typed()) + " changed while it was being read");
        }
    }

    private RunException unusable(String why) {
        return new RunException(
                Ending.Kind.UNFIT_ALIKE, "the image " + Printable.quote(typed()) + " cannot be used: " + why);
    }

    private String typed() {
        return run.start().task().image();
    }
}
