package org.dandori.cli.domain;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import picocli.CommandLine.Option;

/** The part of {@code domain set} that counts resources. */
final class ResourceOptions {
    @Option(
            names = "--resource",
            paramLabel = "NAME=N",
            description = "How many the domain has of what tasks ask for with 'uses'; NAME=none stops counting it.")
    List<String> typed = new ArrayList<>();

    boolean isGiven() {
        return !typed.isEmpty();
    }

    void apply(Context context, Session session) throws IOException, InterruptedException {
        if (!isGiven()) {
            return;
        }
        Map<String, Integer> counts = new LinkedHashMap<>();
        for (String setting : typed) {
            String[] parts = setting.split("=", 2);
            if (parts.length < 2) {
                throw new InputException(
                        "--resource: write " + Printable.quote(setting) + " as NAME=N, such as matlab=4");
            }
            int count = parts[1].equals("none")
                    ? -1
                    : Values.parse("--resource", parts[1], text -> Numbers.parseWhole(text, 0));
            if (counts.put(parts[0], count) != null) {
                throw new InputException("--resource: " + Printable.quote(parts[0]) + " is repeated");
            }
        }
        session.call(new DomainRequest.SetResources(counts)).notes().forEach(context::say);
        String all = describe(session.call(new DomainRequest.GetOverview()).resources());
        context.say(all.isEmpty() ? "The domain counts no resources." : "The domain counts " + all + ".");
    }

    static String describe(List<DomainRequest.Resource> resources) {
        return resources.stream()
                .map(each -> each.count() + " " + Printable.line(each.name()) + " (" + each.used() + " in use)")
                .collect(Collectors.joining(", "));
    }
}
