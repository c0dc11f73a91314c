package org.dandori.manager.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("a b?c#d%41.db");
    }

    @Test
    void aCommitIsAllOrNothing() {
        Change user = new Change.PutUser(new Stored.UserRow(UserProfile.plain("ana", false), false, List.of(), false));
        try (Store store = Store.open(file())) {
            assertThatThrownBy(() -> store.commit(
                            List.of(user, new Change.AddJob("1", "never offered", JobSpec.plain("", "", "")))))
                    .hasMessageContaining("never offered");
            assertThat(store.load().users()).isEmpty();
            store.commit(List.of(user));
            assertThat(store.load().users()).hasSize(1);
        }
        assertThat(file()).exists();
    }

    @Test
    void itIsDurableAndDropsDraftsThatBecameNoJob() {
        List<Task> tasks = List.of(Task.builder("a", new Command.Shell("true")).build());
        try (Store store = Store.open(file())) {
            store.addChunk(store.newDraft(), 0, tasks);
            store.offer("key", store.newDraft(), 0, tasks);
            store.commit(List.of(new Change.AddJob("1", "key", JobSpec.plain("", "", ""))));
            store.discardDrafts();
        }
        try (Database database = new Database(file())) {
            Schema.migrate(database, Schema.STEPS);
            assertThat(database.query("SELECT draft FROM chunks", row -> row.getLong(1)))
                    .containsExactly(2L);
            assertThat(database.number("PRAGMA synchronous")).as("FULL").isEqualTo(2);
            assertThat(database.query("PRAGMA journal_mode", row -> row.getString(1)))
                    .containsExactly("wal");
        }
    }

    @Test
    void aLaterReleaseMigratesItAndThisOneThenRefusesIt() {
        try (Store store = Store.open(file())) {
            store.set(new DomainIdentity("d", 1, "ana"));
        }
        List<String> later = new ArrayList<>(Schema.STEPS);
        later.add("CREATE TABLE later AS SELECT * FROM settings");
        try (Database database = new Database(file())) {
            Schema.migrate(database, later);
            assertThat(database.number("SELECT count(*) FROM later")).isEqualTo(1);
        }
        assertThatThrownBy(() -> Store.open(file())).hasMessageContainingAll(file().toString(), "newer Dandori");
    }

    @Test
    void aForeignDatabaseAndAnUnreadableRowAreNamed() {
        Path foreign = folder.resolve("foreign.db");
        try (Database database = new Database(foreign)) {
            database.script("CREATE TABLE recipes (name)");
        }
        assertThatThrownBy(() -> Store.open(foreign)).hasMessageContaining("other program");
        try (Store store = Store.open(file());
                Database database = new Database(file())) {
            database.update("INSERT INTO users VALUES ('ana', '{')");
            assertThatThrownBy(store::load).hasMessageContaining(file() + " is damaged");
        }
    }

    @Test
    void aServicesRecordsLieWhereTheFirstReleaseLooksForThem() throws IOException {
        record Note(String text) {}
        try (Store store = Store.open(file())) {
            store.commit(List.of(
                    new ServerChange.PutRecord("slurm", "one", new Note("kept")),
                    new ServerChange.PutRecord("slurm", "two", new Note("gone")),
                    new ServerChange.DeleteRecord("slurm", "two")));

            assertThat(store.records("slurm", Note.class)).containsExactly(new Note("kept"));
            assertThat(file().resolveSibling("data/slurm/one.json")).exists();
        }
    }
}
