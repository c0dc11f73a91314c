package org.dandori.agent.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.HashMap;
import java.util.Map;
import org.dandori.agent.cgroup.CgroupFolder;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Linux with real cgroups: each version that the machine has. */
@Tag("system")
class CgroupLauncherTest {
    abstract static class WithCgroups extends TreeContract {
        Launcher over(Map<String, CgroupFolder> own) {
            Needed.root();
            Launcher made = new SpawnLauncher(Cgroups.below(own, prefix, 0, 1), 0);
            Needed.tool(made.enforcement().freezing().works(), "a cgroup freezer");
            return made;
        }

        @Test
        void aProcessThatHidesCompletelyIsStillEnded() throws Exception {
            ProcessTree tree = shell(
                    "until [ -e go ]; do sleep 0.01; done; (setsid env -i sh -c 'echo $$ >pids; exec sleep 600' >/dev/null 2>&1 &); until [ -s pids ]; do sleep 0.01; done");
            tree.settle();
            assertThat(folder.resolve("go").toFile().createNewFile()).isTrue();
            tree.await();
            assertAllEnd(pids(1));
        }
    }

    @Nested
    class AsFound extends WithCgroups {
        @Override
        Launcher launcher() {
            return over(CgroupFolder.own());
        }

        @Test
        void theKernelKeepsTheMemoryLimit() throws Exception {
            assumeTrue(launcher.enforcement().memoryLimit().works(), "no memory controller is delegated");
            assertThat(start(new Launch.Limits(1, false, 20 << 20), "tail", "/dev/zero")
                            .await()
                            .outOfMemory())
                    .isTrue();
        }
    }

    @Nested
    class VersionOneAlone extends WithCgroups {
        @Override
        Launcher launcher() {
            Map<String, CgroupFolder> own = new HashMap<>(CgroupFolder.own());
            own.remove("");
            assumeTrue(own.containsKey("freezer"), "this machine has version 2 only");
            return over(own);
        }
    }
}
