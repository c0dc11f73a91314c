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
            server:/old /old nfs rw,nocto,vers=3 0 0
            //server/lab /mnt/our\\040lab cifs rw 0 0
            """;

    @Test
    void theMountThatCoversTheOthersCounts() {
        assertThat(NetworkFolders.mountOf("/home/ann/.dandori", MOUNTS).type()).isEqualTo("nfs4");
        assertThat(NetworkFolders.mountOf("/data", MOUNTS).type()).isEqualTo("xfs");
        assertThat(NetworkFolders.mountOf("/homes/ann", MOUNTS).type()).isEqualTo("ext4");
        assertThat(NetworkFolders.mountOf("/mnt/our lab/ann", MOUNTS).type()).isEqualTo("cifs");
    }

    @Test
    void onlyAMountThatDoesNotAskOnOpeningIsInDoubt() {
        assertThat(NetworkFolders.mountOf("/old/job", MOUNTS).doubt()).contains("nocto");
        assertThat(NetworkFolders.mountOf("/home/job", MOUNTS).doubt()).isEmpty();
    }
}
