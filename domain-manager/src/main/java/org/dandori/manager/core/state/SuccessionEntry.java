package org.dandori.manager.core.state;

import java.util.Optional;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;

/** What a manager keeps about the other managers that its domain may have. See {@link Stored.SuccessionRow}. */
public final class SuccessionEntry extends Row {
    public final Column<Boolean> backedUp = new Column<>(false);
    public final Column<Boolean> witnessed = new Column<>(false);
    public final Column<Boolean> restored = new Column<>(false);
    public final Column<Boolean> handedOver = new Column<>(false);
    public final Column<Optional<ManagerTerm>> successor = new Column<>(Optional.empty());

    /** Why this manager starts no task; empty if it does. */
    public String held = "";

    public void restore(Stored.SuccessionRow row) {
        backedUp.set(row.backedUp());
        witnessed.set(row.witnessed());
        restored.set(row.restored());
        handedOver.set(row.handedOver());
        successor.set(Optional.ofNullable(row.successor()));
    }

    @Override
    Change toChange() {
        return new Change.PutSuccession(new Stored.SuccessionRow(
                backedUp.get(),
                witnessed.get(),
                restored.get(),
                handedOver.get(),
                successor.get().orElse(null)));
    }
}
