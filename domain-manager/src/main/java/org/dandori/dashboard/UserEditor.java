package org.dandori.dashboard;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UserForm;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;

/** Saves what an admin typed into a user's form, or says beside which fields it is wrong. */
public final class UserEditor {
    private final Map<String, String> problems = new TreeMap<>();

    private UserEditor() {}

    public static UserForm.Edited save(Asker manager, UserForm.EditUser form) {
        UserEditor editor = new UserEditor();
        DomainRequest.SetUser change = new DomainRequest.SetUser(
                form.name(),
                false,
                null,
                null,
                editor.read("priority", form.priority(), UserForm::priority),
                editor.read("maxCpus", form.maxCpus(), UserForm::count),
                editor.read("maxMemory", form.maxMemory(), UserForm::size),
                editor.read("maxGpus", form.maxGpus(), UserForm::count),
                null,
                editor.read("maxDisk", form.maxDisk(), UserForm::size));
        if (editor.problems.isEmpty()) {
            manager.ask(change);
        }
        return new UserForm.Edited(editor.problems);
    }

    private <T> @Nullable T read(String field, @Nullable String typed, Function<String, T> parser) {
        try {
            return typed == null ? null : parser.apply(typed);
        } catch (InputException e) {
            problems.put(field, String.valueOf(e.getMessage()));
            return null;
        }
    }
}
