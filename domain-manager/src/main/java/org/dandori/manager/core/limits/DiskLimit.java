package org.dandori.manager.core.limits;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/**
 * A quota on the manager's disk. The core keeps the quotas, and the server, which has the files, measures against them.
 *
 * @param holder a user or a team, as messages name it
 * @param users those whose use counts
 */
public record DiskLimit(String holder, List<String> users, long bytes) {
    /** @param shared the domain has other users too */
    public record OfUser(List<DiskLimit> quotas, boolean shared) {}

    public static OfUser of(World world, String name) {
        List<DiskLimit> quotas = new ArrayList<>();
        UserEntry user = world.users.get(name);
        for (QuotaHolder holder : user == null ? List.<QuotaHolder>of() : user.quotaHolders()) {
            Long most = holder.limits().maxDisk();
            if (most != null) {
                quotas.add(new DiskLimit(
                        holder.title(),
                        holder.users().stream().map(UserEntry::name).toList(),
                        most));
            }
        }
        return new OfUser(quotas, world.users.size() > 1);
    }

    /** By user, of unfinished jobs and of those in the history. */
    public static Map<String, Long> storedTasks(World world, Jobs jobs) {
        Map<String, Long> tasks = new HashMap<>();
        world.active.forEach(job -> tasks.merge(job.user.name(), (long) job.graph.size(), Long::sum));
        for (Stored.JobRow row : jobs.ended.values()) {
            tasks.merge(row.summary().user(), (long) row.summary().counts().total(), Long::sum);
        }
        return tasks;
    }
}
