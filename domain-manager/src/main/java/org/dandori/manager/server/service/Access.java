package org.dandori.manager.server.service;

/** Who may take a route. A route about one job, node or user checks besides that it is the caller's. */
public enum Access {
    /** The manager's own account, over its Unix socket. */
    FOUNDER("the account that runs the manager, on its machine"),
    ADMINS("admins"),
    ADMINS_AND_NODES("admins and the node itself"),
    USERS("users"),
    USERS_AND_TASKS("users and their tasks"),
    USERS_AND_NODES("users and nodes"),
    NODES("nodes"),
    /** Any user, node or running task. */
    MEMBERS("members of the domain");

    private final String who;

    Access(String who) {
        this.who = who;
    }

    public String who() {
        return who;
    }

    boolean isForAdmins() {
        return this == FOUNDER || this == ADMINS || this == ADMINS_AND_NODES;
    }

    boolean admits(Call call) {
        return switch (this) {
            case FOUNDER -> call.local() && call.admin();
            case ADMINS -> call.admin();
            case ADMINS_AND_NODES -> call.isNode() || call.admin();
            case USERS -> call.isUser();
            case USERS_AND_TASKS -> !call.isNode();
            case USERS_AND_NODES -> call.isUser() || call.isNode();
            case NODES -> call.isNode();
            case MEMBERS -> true;
        };
    }
}
