package org.dandori.manager.store;

import java.util.List;
import org.dandori.manager.core.output.Pin;

/** A pin is all key, so its parts are columns and not JSON. */
final class PinTable {
    private PinTable() {}

    static List<Pin> read(Database database) {
        return database.query(
                "SELECT job, purpose, owner, version, digest FROM pins",
                row -> new Pin(
                        row.getString(1),
                        new Pin.Reason(Pin.Purpose.valueOf(row.getString(2)), row.getString(3), row.getString(4)),
                        row.getString(5)));
    }

    static void put(Database database, Pin pin) {
        database.update("REPLACE INTO pins VALUES (?, ?, ?, ?, ?)", columns(pin));
    }

    static void delete(Database database, Pin pin) {
        database.update(
                "DELETE FROM pins WHERE job = ? AND purpose = ? AND owner = ? AND version = ? AND digest = ?",
                columns(pin));
    }

    private static Object[] columns(Pin pin) {
        Pin.Reason reason = pin.reason();
        return new Object[] {pin.job(), reason.purpose().name(), reason.owner(), reason.version(), pin.digest()};
    }
}
