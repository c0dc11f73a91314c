package org.dandori.internal.home;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class NetworkFoldersTest {
    private static final String MOUNTS = """
            /dev/vda / ext4 rw 0 0
            systemd-1 /home autofs rw,direct 0 0
            server:/export /home nfs4 rw 0 0
            systemd-1 /data autofs rw,direct 0 0
            /dev/vdb /data xfs rw 0 0
            //server/lab /mnt/our\\040lab cifs rw 0 0
            """;

    @Test
    void theMountThatCoversTheOthersCounts() {
        assertThat(NetworkFolders.type("/home/ann/.dandori", MOUNTS)).isEqualTo("nfs4");
        assertThat(NetworkFolders.type("/data", MOUNTS)).isEqualTo("xfs");
        assertThat(NetworkFolders.type("/homes/ann", MOUNTS)).isEqualTo("ext4");
        assertThat(NetworkFolders.type("/mnt/our lab/ann", MOUNTS)).isEqualTo("cifs");
    }
}
