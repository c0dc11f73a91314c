package org.dandori.internal.protocol.job;

import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A task's limits, in the place of those in its table. A null leaves one as it is.
 *
 * @param timeout 0 for none
 */
public record TaskLimits(@Nullable Long memory, @Nullable Double timeout) implements NewerPart {
    public Task applyTo(Task task) {
        return task.toBuilder()
                .memory(memory == null ? task.memory() : memory)
                .timeout(timeout == null ? task.timeout() : timeout)
                .build();
    }

    @Override
    public Ability ability() {
        return Ability.MEMORY_MAX;
    }

    @Override
    public String options() {
        return "retry --memory or --timeout";
    }
}
