package org.dandori.manager.server.succession;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * What a restored manager knows of those before it. Stored, so add fields and rename none.
 *
 * @param addresses where they listened, until one is known to have given way
 * @param folder where the backup lay; empty if that is not known
 * @param origin the manager that the backup was taken from
 */
record EarlierManagers(
        List<String> addresses, String folder, @Nullable ManagerTerm origin) {
    static final EarlierManagers NONE = new EarlierManagers(List.of(), "", null);
    private static final int MOST_ADDRESSES = 32;

    static EarlierManagers of(Store store) {
        return store.setting(EarlierManagers.class).orElse(NONE);
    }

    /** Where the managers that write to a folder of backups, or were restored from it, say who is the latest. */
    static Path markIn(Path folder, String domain) {
        return folder.resolve(".dandori-manager-" + domain + ".json");
    }

    EarlierManagers with(List<String> more) {
        return new EarlierManagers(
                Stream.concat(more.stream(), addresses.stream())
                        .distinct()
                        .limit(MOST_ADDRESSES)
                        .toList(),
                folder,
                origin);
    }

    EarlierManagers without(String address) {
        return new EarlierManagers(
                addresses.stream().filter(each -> !each.equals(address)).toList(), folder, origin);
    }
}
