package org.dandori.agent.cgroup;

/** Why the kernel does not do something for an agent, and what would let it. */
public enum Obstacle {
    NO_CGROUPS("this system offers no cgroups for it", ""),
    IN_A_LOGIN(
            "the agent runs in a login session, whose cgroup it may not change",
            "sudo loginctl enable-linger " + System.getProperty("user.name")
                    + ", and start the agent again, or remove the node and add it again"),
    NOT_DELEGATED(
            "the agent has no cgroup of its own that it may change",
            "dandori node add --sudo HOST, or start the agent from a systemd service with Delegate=yes"),
    CONTROLLER_KEPT_FROM_ACCOUNTS(
            "systemd does not hand that cgroup controller to ordinary accounts",
            "sudo systemctl edit user@.service, add Delegate=cpu memory pids under [Service], and reboot"),
    CONTROLLER_MISSING("the agent's cgroup has not been given that controller", ""),
    REFUSED("the kernel refused a trial process", ""),
    NEEDS_ROOT(
            "the kernel shares CPUs between logins and services before it looks at niceness, and only root can change"
                    + " those shares",
            "dandori node add --sudo HOST"),
    OUTSIDE_THE_SLICE(
            "the agent's service has as large a share of the CPUs as the owner has",
            "repeat 'dandori node add', or add Slice=dandori.slice to the agent's service and restart it"),
    IN_A_CONTAINER(
            "the agent runs in a container, and cannot see or set its share of the CPUs",
            "give the container a top-level cgroup with the lowest CPU weight"),
    NOT_ASKED("this node's tasks are not meant to give way", "");

    private final String reason;
    private final String remedy;

    Obstacle(String reason, String remedy) {
        this.reason = reason;
        this.remedy = remedy;
    }

    public String reason() {
        return reason;
    }

    /** Empty where there is nothing for a user to do. */
    public String remedy() {
        return remedy;
    }
}
