package org.dandori.internal.packing;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** The places of a table's ids, in a dozen bytes for each. It keeps no id, but asks for one where hashes agree. */
public final class IdIndex {
    /** Ids that collide under Java's own hash are easy to make. No result depends on this one. */
    private static final long SEED = System.nanoTime() * 0x9E3779B97F4A7C15L;

    private final IntFunction<String> idAt;

    /** By place. */
    private int[] hashes;

    /** One more than a place, or 0 for none. */
    private int[] slots;

    private int size;

    public IdIndex(IntFunction<String> idAt, int expected) {
        this.idAt = idAt;
        hashes = new int[Math.max(2, expected)];
        slots = new int[4 * Integer.highestOneBit(hashes.length)];
    }

    /** Gives the id the next place, and returns -1; or else returns the place that has it already. */
    public int add(String id) {
        if (size == hashes.length) {
            expect(size);
        }
        int hash = hash(id);
        int slot = slotOf(id, hash);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        hashes[size] = hash;
        slots[slot] = ++size;
        return -1;
    }

    /** Makes room for so many more at once. */
    public void expect(int more) {
        if (size + more <= hashes.length) {
            return;
        }
        hashes = Arrays.copyOf(hashes, size + Math.max(size, more));
        slots = new int[4 * Integer.highestOneBit(hashes.length)];
        for (int place = 0; place < size; place++) {
            slots[probe(hashes[place], 0)] = place + 1;
        }
    }

    /** -1 if there is none. */
    public int placeOf(String id) {
        return slots[slotOf(id, hash(id))] - 1;
    }

    /** Forgets all but the first so many. Taking the newest first leaves the slots as they were before those came. */
    public void truncate(int kept) {
        for (; size > kept; size--) {
            slots[probe(hashes[size - 1], size)] = 0;
        }
    }

    /** A view, in the order of their places. */
    public List<String> ids() {
        return new AbstractList<>() {
            @Override
            public String get(int place) {
                return idAt.apply(place);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    private int probe(int hash, int content) {
        int slot = hash & (slots.length - 1);
        while (slots[slot] != content) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private int slotOf(String id, int hash) {
        int slot = hash & (slots.length - 1);
        while (slots[slot] != 0 && (hashes[slots[slot] - 1] != hash || !id.equals(idAt.apply(slots[slot] - 1)))) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private static int hash(String id) {
        long hash = SEED;
        for (int at = 0; at < id.length(); at++) {
            hash = (hash ^ id.charAt(at)) * 0xBF58476D1CE4E5B9L;
            hash ^= hash >>> 29;
        }
        return (int) (hash >>> 24);
    }
}
