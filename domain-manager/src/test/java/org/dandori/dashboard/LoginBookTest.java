package org.dandori.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.dashboard.LoginBook.Standing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginBookTest {
    @TempDir
    Path folder;

    private double now = 1000;

    private LoginBook open() throws IOException {
        LoginBook book = new LoginBook(folder.resolve("logins.json"), () -> now);
        book.load();
        return book;
    }

    @Test
    void loginsAndHowTheyEndedOutlastTheManager() throws IOException {
        LoginBook book = open();
        List<String> tokens = new ArrayList<>();
        for (String user : List.of("stays", "leaves", "revoked", "many")) {
            tokens.add(book.add(user, "", 1e9, 7480).token());
        }
        tokens.add(book.add("stays", "", 60, 0).token());
        book.logOut(tokens.get(1));
        book.revoke("revoked");
        for (int more = 0; more < 20; more++) {
            book.add("many", "", 0, 0);
        }
        now += 61;

        LoginBook reopened = open();
        assertThat(reopened.port()).isEqualTo(7480);
        assertThat(tokens)
                .map(token -> reopened.find(token).orElseThrow().standing())
                .containsExactly(
                        Standing.VALID, Standing.LOGGED_OUT, Standing.REVOKED, Standing.REPLACED, Standing.EXPIRED);
        assertThat(Files.readString(folder.resolve("logins.json"))).doesNotContain(tokens);
        now += 12 * 3600;
        assertThat(reopened.find(tokens.get(0))).contains(new LoginBook.Holder("stays", Standing.EXPIRED, ""));
    }
}
