package org.dandori.agent.doctor;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.cgroup.Obstacle;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.owner.OwnerWatch;
import org.dandori.agent.owner.Presence;
import org.dandori.agent.owner.desktop.Logind;
import org.dandori.internal.protocol.doctor.Check;

/** How well tasks are kept to their limits, and out of the owner's way. */
final class ProtectionChecks {
    private ProtectionChecks() {}

    /** One check for what works, and one for each obstacle. */
    static List<Check> cgroups(Enforcement enforcement) {
        Map<Optional<Obstacle>, List<String>> means = new LinkedHashMap<>();
        add(means, "freezing", enforcement.freezing());
        add(means, "memory limits", enforcement.memoryLimit());
        add(means, "CPU limits", enforcement.cpuLimit());
        List<Check> checks = new ArrayList<>();
        means.forEach((obstacle, parts) -> {
            String how = String.join(", ", parts);
            checks.add(obstacle.map(cause -> Check.warning("cgroups", how + ", as " + cause.reason(), cause.remedy()))
                    .orElse(Check.ok("cgroups", how)));
        });
        return checks;
    }

    private static void add(Map<Optional<Obstacle>, List<String>> means, String what, Enforcement.Finding finding) {
        means.computeIfAbsent(Optional.ofNullable(finding.obstacle()), key -> new ArrayList<>())
                .add(what + (finding.works() ? " by " : " only by ") + finding.means());
    }

    static List<Check> owner(OwnerWatch.Owner owner, Enforcement enforcement, Supplier<Presence.Survey> presence) {
        return switch (owner) {
            case NONE -> List.of(Check.ok("owner", "none, as the node is dedicated"));
            case SUBMITTER -> List.of(Check.ok("owner", "the tasks here are the owner's own, so they do not yield"));
            case PERSON -> {
                Presence.Survey survey = presence.get();
                List<Check> checks = new ArrayList<>(List.of(
                        priority(enforcement.ownerFirst()),
                        Check.ok("owner", "typing is seen at terminals, also over SSH"),
                        desktop(survey)));
                if (survey.onBattery()) {
                    checks.add(Check.note(
                            "owner",
                            "the machine runs on its battery, and by default then takes no tasks",
                            "plug it in, or: dandori node set NODE --battery no"));
                }
                yield checks;
            }
        };
    }

    private static Check priority(Enforcement.Finding ownerFirst) {
        Obstacle obstacle = ownerFirst.obstacle();
        return obstacle == null
                ? Check.ok("owner", "the owner's programs get the CPUs first, by " + ownerFirst.means())
                : Check.warning(
                        "owner", "only freezing protects the owner, as " + obstacle.reason(), obstacle.remedy());
    }

    /** The group "input" would do as well as root, but would let the tasks read what the owner types. */
    private static Check desktop(Presence.Survey survey) {
        List<Logind.Session> unseen = survey.unseen();
        if (!unseen.isEmpty()) {
            return Check.warning(
                    "owner",
                    "input at the desktop of " + unseen.get(0).account()
                            + " is not seen; it counts as in use until it is locked or calls itself idle",
                    unseen.get(0).remote() ? "run the agent as " + unseen.get(0).account() : Doctor.AS_ROOT);
        }
        if (survey.devices() > 0 && survey.readableDevices() == survey.devices()) {
            return Check.ok("owner", "all keyboards and mice are watched");
        }
        if (!survey.desktops().isEmpty()) {
            return Check.ok(
                    "owner", "input is seen at this account's desktop (" + String.join(", ", survey.desktops()) + ")");
        }
        if (!Machine.os().equals("linux")) {
            return Check.warning("owner", "on this system, work at the desktop shows only as load", "");
        }
        return survey.devices() == 0
                ? Check.ok("owner", "there is no keyboard, mouse or desktop to watch")
                : Check.note(
                        "owner",
                        "no desktop is open; of another account's, the agent would learn only whether it is idle or locked",
                        Doctor.AS_ROOT);
    }
}
