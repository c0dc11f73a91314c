package org.dandori.planning;

/**
 * What a search may do with the files that exist already.
 *
 * @param copies the most replicas of each that it places
 * @param beforehand whether they are put in place before the job starts, at no cost to it, and are then the only copies
 */
public record Replication(int copies, boolean beforehand) {
    public static final Replication NONE = new Replication(0, false);
}
