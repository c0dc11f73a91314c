package org.dandori.agent.run;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.Accept;
import org.jspecify.annotations.Nullable;

/** Decides whose code the node runs, and under which account, whatever the manager grants. */
public final class AcceptRule {
    private static final long LOOKUP_KEPT_NANOS = 60_000_000_000L;

    private final Accept accept;
    private final Map<String, Lookup> lookups = new ConcurrentHashMap<>();
    private volatile String inviter = "";

    private record Lookup(Account account, long nanos) {}

    public AcceptRule(Accept accept) {
        this.accept = accept;
    }

    public void inviter(String user) {
        inviter = user;
    }

    /** Whether {@link #admit} will answer without asking the system's name service. */
    boolean knows(String account) {
        Lookup lookup = lookups.get(account);
        return accept != Accept.ACCOUNTS || (lookup != null && System.nanoTime() - lookup.nanos() < LOOKUP_KEPT_NANOS);
    }

    /** The account to run the user's tasks as; null for the agent's own. */
    public @Nullable Account admit(String user, String account) throws RunException {
        return switch (accept) {
            case EVERYONE_AS_ME -> null;
            case INVITER -> {
                if (!user.equals(inviter)) {
                    throw refusal("the node accepts only the tasks of " + inviter + ", who invited it");
                }
                yield null;
            }
            case ACCOUNTS -> personal(account.isEmpty() ? user : account);
        };
    }

    private Account personal(String name) throws RunException {
        Lookup kept = lookups.get(name);
        if (kept != null && knows(name)) {
            return kept.account();
        }
        Optional<Account> found = Account.named(name);
        if (found.isEmpty()) {
            throw refusal("there is no account " + name + " on the node");
        }
        if (found.get().isSystem()) {
            throw refusal(name + " is a system account on the node, and tasks never run under one");
        }
        lookups.put(name, new Lookup(found.get(), System.nanoTime()));
        return found.get();
    }

    private static RunException refusal(String message) {
        return new RunException(Ending.Kind.UNFIT_JOB, message);
    }
}
