package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stand-ins for both vendors' tools, on a node that runs tasks as Bob and does not see the job's folder. */
@Tag("system")
class GpusUnderAccountsTest {
    @Test
    void tasksGetTheirCardsAndFilesAndOnlyAStrangerKeepsThemOff(@TempDir Path root) throws IOException {
        Tools.requireRootAnd("sudo", "cron");
        try (Network network = new Network();
                Lab lab = new Lab(root)) {
            Account user = lab.admin();
            lab.startManager();
            Host node = network.add("far", "--cron");
            GpuStandIn.install(node);
            GpuStandIn.addAmd(node);
            node.run("chmod 666 /etc/gpu-clients; echo 'GPU-aaaa, 1, 3000, /usr/bin/game' >/etc/gpu-clients");
            String config = network.sshConfig().toString();
            user.run("node", "add", "--dedicated", "--cpus", "4", "--sudo", "--accept", "accounts", "-F", config, "far")
                    .succeeded();
            String name = user.run("users", "--json").json().get(0).get("name").asText();
            user.run("user", "set", name, "--account", "bob").succeeded();

            lab.write("data", "weights\n");
            lab.write("tell.sh", """
                    echo $(id -un) $DANDORI_STAGED $(cat data) "cuda=$CUDA_VISIBLE_DEVICES amd=$ROCR_VISIBLE_DEVICES" \\
                        $DANDORI_GPUS $DANDORI_GPU_SHARE
                    """);
            // The second half starts only if the first one's process is known to be a task's, and not a stranger's.
            String job = user.submitTable("""
                    defaults: {inputs: [data]}
                    tasks:
                      - id: first
                        run: |
                          echo "GPU-bbbb, $$, 900, python" >>/etc/gpu-clients
                          sh tell.sh >first; until [ -e /tmp/second ]; do sleep 0.1; done
                        gpus: 0.5
                        requires: {gpu: '4090'}
                        outputs: [first]
                      - {id: gate, run: 'until grep -q bbbb /etc/gpu-clients; do sleep 0.1; done; sleep 0.3', folder: any}
                      - id: second
                        after: gate
                        run: sh tell.sh >second && touch /tmp/second
                        gpus: 0.5
                        requires: {gpu: '4090'}
                        outputs: [second]
                      - {id: amd, run: sh tell.sh >amd, requires: {gpu: amd}, outputs: [amd]}
                      - {id: old, run: sh tell.sh >old, requires: {gpu: '*1080*'}, outputs: [old]}
                    """);
            for (String task : new String[] {"first", "second", "amd"}) {
                user.awaitTask(job, task, "done");
            }
            assertThat(user.run("why", job + "/old").out()).contains("process 1, which is no task");
            node.run(": >/etc/gpu-clients");
            user.run("wait", job).succeeded();

            assertThat(lab.read("first")).isEqualTo("bob 1 weights cuda=1 amd= GPU-bbbb 0.5\n");
            assertThat(lab.read("second")).isEqualTo(lab.read("first"));
            assertThat(lab.read("amd")).isEqualTo("bob 1 weights cuda= amd=0 GPU-000000000000cccc 1\n");
            assertThat(lab.read("old")).isEqualTo("bob 1 weights cuda=0 amd= GPU-aaaa 1\n");
        }
    }
}
