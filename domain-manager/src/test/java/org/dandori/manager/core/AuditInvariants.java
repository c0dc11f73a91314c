package org.dandori.manager.core;

import static org.dandori.manager.core.Invariants.require;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.manager.core.input.AuditEntries;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.output.Stored;

/** No commit changes what an admin sets without saying who did it, and nothing is logged that was not done. */
final class AuditInvariants {
    private final Map<String, Object> settings = new HashMap<>();

    /** Judged from the rows alone. */
    void committed(List<Change> changes) {
        List<Audit.Entry> entries = entriesIn(changes);
        for (Change change : changes) {
            if (change instanceof Change.PutUser put) {
                String name = put.user().profile().name();
                check(
                        "user " + name,
                        List.of(
                                put.user().profile(),
                                put.user().removed(),
                                put.user().disabled()),
                        !entries.isEmpty());
            } else if (change instanceof Change.PutNode put) {
                Stored.NodeRow node = put.node();
                boolean named =
                        entries.stream().anyMatch(entry -> entry.subject().equals(node.name()));
                check("node " + node.name(), List.of(node.labels(), node.speed(), node.rules()), named);
                check("owner " + node.name(), node.ownedBy(), !entries.isEmpty());
                // A pause ends by itself, and so does a drain, so only their beginnings need someone's word.
                boolean closes = node.admission() == Admission.PAUSED || node.admission() == Admission.DRAINING;
                check("admission " + node.name(), node.admission(), named || !closes);
            } else if (change instanceof Change.PutDomain put) {
                Stored.DomainRow row = put.domain();
                check(
                        "domain",
                        Arrays.asList(
                                row.lease(),
                                row.history(),
                                row.groups(),
                                row.resources(),
                                row.teams(),
                                row.fairAfter()),
                        !entries.isEmpty());
            }
        }
    }

    private void check(String thing, Object now, boolean audited) {
        Object before = settings.put(thing, now);
        require(before == null || before.equals(now) || audited, "a change was not audited: " + thing);
    }

    /** Judged from the requests that the outcome answers. */
    void checkAnswers(Outcome outcome, Map<Long, Event.Asked> questions, UnaryOperator<String> ownerOf) {
        List<String> due = outcome.effects().stream()
                .filter(Effect.Reply.class::isInstance)
                .map(reply -> questions.get(((Effect.Reply) reply).ticket()))
                .filter(asked -> asked != null && !(asked.request() instanceof Request.Reading))
                .filter(asked -> asked.request() instanceof JobRequest<?> request
                        ? asked.caller() instanceof Caller.OfUser user
                                && !user.name().equals(ownerOf.apply(request.job()))
                        : !(asked.request() instanceof FileRequest))
                .map(asked -> AuditEntries.nameOf(asked.caller()))
                .toList();
        require(
                due.equals(entriesIn(outcome.changes()).stream()
                        .filter(entry -> !entry.action().equals("change offer"))
                        .map(Audit.Entry::who)
                        .filter(who -> !who.equals(Audit.MANAGER))
                        .toList()),
                "what was done and what was audited differ");
    }

    private static List<Audit.Entry> entriesIn(List<Change> changes) {
        return changes.stream()
                .filter(Change.AddAudit.class::isInstance)
                .map(change -> ((Change.AddAudit) change).entry())
                .toList();
    }
}
