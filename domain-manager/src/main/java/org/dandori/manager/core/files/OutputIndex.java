package org.dandori.manager.core.files;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.outputs.OutputRecord;

/** One task's outputs, arranged so that the reader of one piece of a split costs the same however many pieces there are. */
final class OutputIndex {
    private final List<String> outputs;
    private final String recordKey;
    private final Map<String, Integer> places = new HashMap<>();
    private final List<Integer> notPlain;

    /** @param isPlainFile what it says must hold for as long as the index is used */
    OutputIndex(List<String> outputs, Predicate<String> isPlainFile) {
        this.outputs = outputs;
        recordKey = OutputRecord.keyOf(outputs);
        IntStream.range(0, outputs.size()).forEach(place -> places.putIfAbsent(outputs.get(place), place));
        notPlain = IntStream.range(0, outputs.size())
                .filter(place -> !isPlainFile.test(outputs.get(place)))
                .boxed()
                .toList();
    }

    String recordKey() {
        return recordKey;
    }

    /** All but the plain files that are not among these paths, in the table's order. */
    List<String> concerning(Set<String> read) {
        Stream<String> named =
                read.size() < outputs.size() ? read.stream() : outputs.stream().filter(read::contains);
        return Stream.concat(notPlain.stream(), named.map(places::get).filter(Objects::nonNull))
                .distinct()
                .sorted()
                .map(outputs::get)
                .toList();
    }
}
