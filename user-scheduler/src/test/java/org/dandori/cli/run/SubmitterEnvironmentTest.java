package org.dandori.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class SubmitterEnvironmentTest {
    @Test
    void secretsAndLoginVariablesStayBehind() {
        Map<String, String> environment = new HashMap<>();
        List<String> ordinary =
                List.of("PATH", "HOME", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "KEYBOARD", "BASH_FUNC_module%%");
        ordinary.forEach(name -> environment.put(name, "https://example.org/a:b@c"));
        Stream.of(
                        "PGPASSWORD",
                        "AWS_SECRET_ACCESS_KEY",
                        "hf_token",
                        "OPENAI_API_KEY",
                        "MYSQL_PWD",
                        "DISPLAY",
                        "SSH_TTY",
                        "PWD")
                .forEach(name -> environment.put(name, "x"));
        environment.put("DATABASE_URL", "postgres://me:hush@db/x");
        assertThat(SubmitterEnvironment.filter(environment, List.of()).keySet())
                .containsExactlyInAnyOrderElementsOf(ordinary);
    }

    @Test
    void aSecretTravelsOnlyWhenNamedInFull() {
        Task task = Task.builder("1", new Command.Shell("curl -u ${A_TOKEN} $B_TOKEN_OLD"))
                .setup("login $C_TOKEN")
                .build();
        assertThat(SubmitterEnvironment.filter(Map.of("A_TOKEN", "a", "B_TOKEN", "b", "C_TOKEN", "c"), List.of(task)))
                .containsOnlyKeys("A_TOKEN", "C_TOKEN");
    }
}
