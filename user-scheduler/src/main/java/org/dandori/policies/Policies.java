package org.dandori.policies;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;

/** The built-in policies, by name. */
public final class Policies {
    public static final String DEFAULT = "auto";
    public static final String FALLBACK = "fifo";

    private static final List<Entry> ALL =
            List.of(new Entry("fifo", "Table order on any node that fits.", List.of(), parameters -> new Fifo()));

    private Policies() {}

    /** @param parameters each as {@code name=default: meaning} */
    public record Entry(String name, String summary, List<String> parameters, Function<Parameters, Policy> factory) {}

    public static List<Entry> all() {
        return ALL;
    }

    public static Optional<Entry> find(String name) {
        return ALL.stream().filter(entry -> entry.name().equalsIgnoreCase(name)).findFirst();
    }

    /**
     * Makes the policy for one job from {@code NAME} or {@code NAME:parameter=value,...}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad parameter, with a message for the user
     */
    public static Policy create(String text) {
        int colon = text.indexOf(':');
        return colon < 0
                ? create(text, Parameters.none())
                : create(text.substring(0, colon), Parameters.parse(text.substring(colon + 1)));
    }

    public static Policy create(String name, Parameters parameters) {
        Entry entry = find(name)
                .orElseThrow(() -> new IllegalArgumentException("there is no policy '" + name
                        + "'; the built-in ones are "
                        + String.join(", ", ALL.stream().map(Entry::name).toList())));
        Policy policy = entry.factory().apply(parameters);
        parameters.requireAllRead(entry.name());
        return policy;
    }
}
