package org.dandori.cli.node;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.startup.LocalAgents;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Take a machine back: its tasks freeze at once, then move.",
            "Without a name it is this machine, which its owner may pause without being an admin."
        },
        footer = {"dandori node pause 2h", "dandori node pause ws3"})
public final class NodePauseCommand extends Subcommand {
    @Parameters(
            arity = "0..2",
            paramLabel = "[NODE] [TIME]",
            hideParamSyntax = true,
            description = "The node, then for how long, such as 2h. Default: this machine, until 'node resume'.")
    List<String> words = new ArrayList<>();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        boolean timed = words.size() == 2 || (words.size() == 1 && isTime(words.get(0)));
        double seconds = timed ? Values.positiveTime(words.get(words.size() - 1)) : 0;
        String until = timed ? "for " + Durations.format(seconds) : "until 'dandori node resume'";
        List<String> names = words.subList(0, words.size() - (timed ? 1 : 0));
        if (names.isEmpty()) {
            List<String> own =
                    LocalAgents.pauseHere(context.home(), timed ? Duration.ofMillis((long) (seconds * 1000)) : null);
            context.say(
                    own.isEmpty()
                            ? "Paused this machine " + until + ", or until you log out."
                            : "Paused " + String.join(" and ", own) + " " + until + ".");
            return Exit.DONE;
        }
        try (Session session = context.connect()) {
            for (NodeStatus node : NodeNames.select(session, names)) {
                Done done = session.call(new DomainRequest.PauseNode(node.name(), seconds));
                context.say("Paused " + node.name() + " " + until + ".");
                done.notes().forEach(context::say);
            }
        }
        return Exit.DONE;
    }

    private static boolean isTime(String word) {
        try {
            Durations.parse(word);
            return true;
        } catch (InputException aName) {
            return false;
        }
    }
}
