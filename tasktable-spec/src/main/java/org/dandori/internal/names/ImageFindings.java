package org.dandori.internal.names;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.image.InsideImage;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** Corrects what was found for a task with an image: the image stands for all that lies in the system's folders. */
final class ImageFindings {
    private ImageFindings() {}

    /** The system's usual {@code PATH} tells a wrapper's program from its options well enough. */
    static Map<String, String> variables(Map<String, String> ofJob) {
        Map<String, String> variables = InsideImage.inherited(ofJob);
        variables.put("PATH", "/usr/bin:/bin");
        return variables;
    }

    /** What the container has of the node even in a system folder. It must count, as the task can read it. */
    private static Stream<String> brought(Task task, String home) {
        return Stream.of(
                        Stream.of(".", InsideImage.LASTING_SCRATCH, home, task.dir()),
                        task.inputs().stream()
                                .filter(Predicate.not(Set.copyOf(task.found())::contains))
                                .map(InsideImage::mountedFor),
                        task.outputs().stream().map(FilePaths::parent))
                .flatMap(paths -> paths)
                .filter(path -> path.indexOf('\0') < 0);
    }

    static void correct(Task task, TaskReading reading, String home) {
        List<String> brought = brought(task, home)
                .filter(path -> path.equals(".") || !FilePaths.isInside(path))
                .map(reading.view::absolute)
                .flatMap(path -> Stream.of(path, reading.view.real(path)))
                .filter(path -> !path.equals("/"))
                .distinct()
                .toList();
        Predicate<String> inImage = path ->
                InsideImage.isSystemPath(path) && brought.stream().noneMatch(place -> FilePaths.isUnder(place, path));

        Findings findings = reading.findings;
        findings.references.removeIf(reference -> inImage.test(reference.path()));
        findings.programs.values().removeIf(inImage);
        findings.chosenPrograms.removeIf(inImage);
        findings.started.keySet().removeIf(word -> !word.startsWith("/") || inImage.test(word));

        ImageName name = ImageName.parse(task.image());
        if (name instanceof ImageName.InFile file) {
            String spelling = file.path().startsWith("/") ? file.path() : WordMarks.FOLDER + "/" + file.path();
            // The agent opens it, so an absolute path into the job's folder does not tie the task to that.
            reading.add(reading.view.normalize(spelling), Reference.Use.CODE, false, WordMarks.FOLDER);
        } else if (name instanceof ImageName.InRegistry reference
                && reference.digest().isEmpty()) {
            findings.doubt("its image " + Printable.quote(task.image()) + " has no digest, and its tag may move");
        }
    }
}
