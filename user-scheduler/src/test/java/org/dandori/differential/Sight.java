package org.dandori.differential;

/** Which nodes see a job's folder. */
enum Sight {
    ALONE("a private domain"),
    ALL("all nodes see the folder"),
    SOME("two of three nodes see the folder"),
    NONE("no node sees the folder");

    final String description;

    Sight(String description) {
        this.description = description;
    }
}
