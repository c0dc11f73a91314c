package org.dandori.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.dandori.internal.text.InputException;
import org.junit.jupiter.api.Test;

class InviteTest {
    private final Invite invite =
            new Invite(new Endpoint(List.of("[::1]:7470", "unix:/tmp/é x/m.sock"), Secrets.fresh()), Secrets.fresh());

    @Test
    void anInviteIsOneWordAndSurvivesLineWrapping() {
        String text = invite.text();
        assertThat(text).matches("[A-Za-z0-9_-]+");
        assertThat(Invite.parse(" " + text.substring(0, 40) + "\r\n" + text.substring(40) + "\n"))
                .isEqualTo(invite);
        assertThat(invite + " " + Credential.forUser(invite)).doesNotContain(invite.secret());
    }

    @Test
    void everyShortenedInviteIsRefused() {
        String text = invite.text();
        for (int length = 0; length < text.length(); length++) {
            String part = text.substring(0, length);
            assertThatThrownBy(() -> Invite.parse(part)).isInstanceOf(InputException.class);
        }
    }

    @Test
    void aTaskTokenProvesOneRunOnOneNode() {
        String token = TaskToken.derive("secret", "a", "7", 12);
        assertThat(TaskToken.parse(token).orElseThrow().verify(Secrets.hash("secret")))
                .isTrue();
        assertThat(TaskToken.parse(token).orElseThrow().verify(Secrets.hash("other")))
                .isFalse();
        assertThat(TaskToken.parse(token.replace("/12/", "/13/")).orElseThrow().verify(Secrets.hash("secret")))
                .isFalse();
        assertThat(TaskToken.parse(Secrets.fresh())).isEmpty();
    }
}
