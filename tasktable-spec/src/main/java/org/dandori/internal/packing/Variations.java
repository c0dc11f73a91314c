package org.dandori.internal.packing;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.text.SweptValues;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** A page that is being filled with tasks which are known to be alike, so that none need be made to find that out. */
final class Variations extends AbstractList<Task> {
    final Task model;
    final List<String> ids = new ArrayList<>(AlikeTasks.SIZE);
    final List<Command> commands = new ArrayList<>(AlikeTasks.SIZE);
    final List<List<String>> values = new ArrayList<>(AlikeTasks.SIZE);

    Variations(Task model) {
        this.model = model;
    }

    static Task of(Task model, String id, Command run, List<String> values) {
        return AlikeTasks.withTexts(
                model,
                id,
                run,
                model.env(),
                SweptValues.of(List.copyOf(model.values().keySet()), values));
    }

    @Override
    public Task get(int place) {
        return of(model, ids.get(place), commands.get(place), values.get(place));
    }

    @Override
    public int size() {
        return ids.size();
    }
}
