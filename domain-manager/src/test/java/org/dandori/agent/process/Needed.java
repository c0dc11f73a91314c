package org.dandori.agent.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** What a system test needs of the machine. Without it the test is skipped, or in CI fails. */
public final class Needed {
    private Needed() {}

    public static void root() {
        tool(System.getProperty("user.name").equals("root"), "root");
    }

    public static void tool(boolean present, String name) {
        if ("true".equals(System.getenv("CI"))) {
            assertThat(present).as("needs " + name).isTrue();
        }
        assumeTrue(present, "needs " + name);
    }
}
