package org.dandori.manager.core.state;

import java.util.Collection;
import java.util.Objects;
import org.dandori.internal.protocol.admin.Quota;

/** Someone whose use a quota bounds: a user, or a team with all its members. */
public interface QuotaHolder {
    /** As messages name it, such as "eva" or "team optics". */
    String title();

    Quota limits();

    /** Those whose use counts against it. */
    Collection<UserEntry> users();

    default boolean isLimited() {
        return !limits().equals(Quota.NONE);
    }

    default Amount limit() {
        Quota limits = limits();
        return new Amount(
                Objects.requireNonNullElse(limits.maxCpus(), Integer.MAX_VALUE),
                Objects.requireNonNullElse(limits.maxMemory(), Long.MAX_VALUE),
                Objects.requireNonNullElse(limits.maxGpus(), Integer.MAX_VALUE));
    }

    default Amount used() {
        return users().stream().map(user -> user.inUse).reduce(Amount.NONE, Amount::plus);
    }

    /** What this quota alone leaves. */
    default Amount left() {
        return limit().minus(used());
    }
}
