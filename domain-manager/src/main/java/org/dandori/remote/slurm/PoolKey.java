package org.dandori.remote.slurm;

import java.io.IOException;
import org.dandori.internal.folder.Digests;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.login.FreshKey;
import org.dandori.remote.login.Shell;

/**
 * The key by which the manager logs in as a pool's owner, whose account is not its own. Each setting of a pool brings a
 * new one, so a request can never borrow the login of an earlier one.
 *
 * @param text the private key
 */
public record PoolKey(String text) {
    /** Makes a key, and lets it log in to the shell's account. */
    public static PoolKey authorizeOn(Shell shell) throws IOException {
        PoolKey key = new PoolKey(FreshKey.make());
        InstallTarget.survey(shell, false).authorize(key.name(), "restrict " + FreshKey.publicHalf(key.text()));
        return key;
    }

    public void revokeOn(Shell shell) throws IOException {
        InstallTarget.survey(shell, false).authorize(name(), "");
    }

    /** Ends its line in authorized_keys, and names its file at the manager. */
    String name() {
        return "dandori-slurm-" + Digests.of(text).substring(0, 16);
    }

    @Override
    public String toString() {
        return name();
    }
}
