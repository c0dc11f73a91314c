package org.dandori.manager.core.members;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.Shares;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/**
 * Frees a removed user's name for someone else. The earlier holder lives on as {@code NAME~1}, which no user can be
 * called, with their jobs, their use and the nodes that they invited. Their files, which nobody can ask for, go.
 */
public final class FormerUsers {
    /** No order has it, so the node's answer is dropped. */
    private static final long NO_TICKET = -1;

    private final World world;
    private final Jobs jobs;
    private final Shares shares;
    private final FileTracker files;

    public FormerUsers(World world, Jobs jobs, Shares shares, FileTracker files, AgentSessions agents) {
        this.world = world;
        this.jobs = jobs;
        this.shares = shares;
        this.files = files;
        agents.registered.listen(this::clearCache);
    }

    /** The user has no unfinished job. Returns what to tell the admin. */
    List<String> giveUpName(UserEntry user) {
        String name = user.name();
        String alias = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> UserEntry.alias(name, number))
                .filter(each -> !world.users.containsKey(each))
                .findFirst()
                .orElseThrow();
        shares.save();
        world.users.remove(name);
        world.users.put(alias, user);
        user.profile.set(user.profile.get().withName(alias));
        user.usage.replaceAll((hour, row) -> row.withUser(alias));
        world.out.add(new Change.RenameUser(name, alias));
        user.usage.values().forEach(row -> world.out.add(new Change.PutUsage(row)));
        jobs.renameUser(name, alias).forEach(files.pins::forget);
        world.out.add(new Effect.NameFreed(name));

        List<String> notes = new ArrayList<>(List.of("the earlier " + name + " is now called " + alias));
        List<String> tooOld = new ArrayList<>();
        List<String> idle = new ArrayList<>();
        for (NodeEntry node : world.nodes.values()) {
            boolean served = node.inventory().accept() != Accept.INVITER || node.inviter.equals(name);
            if (node.inviter.equals(name)) {
                node.inviter = alias;
                node.mark();
                if (node.inventory().accept() == Accept.INVITER) {
                    idle.add(node.name);
                }
            }
            if (node.inventory().can(Ability.CLEAN)) {
                node.uncleared.set(Stream.concat(node.uncleared.get().stream(), Stream.of(name))
                        .distinct()
                        .toList());
                clearCache(node);
            } else if (served) {
                tooOld.add(node.name);
            }
        }
        if (!idle.isEmpty()) {
            notes.add("these nodes accept only " + alias + "'s tasks, and so run none: " + Wording.some(idle));
        }
        if (!tooOld.isEmpty()) {
            notes.add(
                    "these nodes are too old to clear their caches of " + alias + "'s files: " + Wording.some(tooOld));
        }
        return notes;
    }

    /** A node that was away does it before it is given anything of the name's new holder. */
    private void clearCache(NodeEntry node) {
        if (node.up() && !node.uncleared.get().isEmpty()) {
            if (node.inventory().can(Ability.CLEAN)) {
                for (String name : node.uncleared.get()) {
                    world.out.tell(node, new ToAgent.AboutFiles(new FileOrder.Clear(NO_TICKET, name, false, true)));
                }
            }
            node.uncleared.set(List.of());
        }
    }
}
