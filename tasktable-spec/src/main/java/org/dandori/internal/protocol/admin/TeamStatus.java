package org.dandori.internal.protocol.admin;

import java.util.List;

/**
 * A team as users see it.
 *
 * @param nodes those that the team owns
 * @param used its part of everyone's recent use, from 0 to 1
 * @param due its share's part of the shares of all who have jobs now; 0 if it has none itself
 */
public record TeamStatus(
        TeamProfile profile,
        List<String> members,
        List<String> nodes,
        int cpus,
        long memory,
        int gpus,
        int running,
        int waiting,
        int suspended,
        double used,
        double due) {}
