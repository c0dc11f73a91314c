package org.dandori.manager.server.slurm;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.manager.server.service.Call;

/**
 * Hands parcels from one connection to another. A parcel lies here only while its sender waits, so what is held is
 * bounded by the connections, and nothing needs to outlast a restart.
 */
final class Mailboxes {
    private final Map<Address, Box> boxes = new HashMap<>();

    /** @param run that of the allocation's first rank */
    record Address(long run, String box) {}

    /** Locked by itself, except for {@code users}. */
    private static final class Box {
        final Map<String, StepRequest.Parcel> waiting = new LinkedHashMap<>();
        int collectors;
        int users;
    }

    /** One connection's claim to the boxes that it collects from. */
    final class Collector implements Call.Scoped {
        private final Map<Address, Box> own = new HashMap<>();

        List<StepRequest.Parcel> collect(Address address, Map<String, Long> taken, Duration patience)
                throws InterruptedException {
            Box box = own.computeIfAbsent(address, this::attend);
            synchronized (box) {
                if (box.waiting
                        .values()
                        .removeIf(parcel -> parcel.serial() <= taken.getOrDefault(parcel.sender(), 0L))) {
                    box.notifyAll();
                }
                await(box, () -> !box.waiting.isEmpty(), patience);
                return List.copyOf(box.waiting.values());
            }
        }

        private Box attend(Address address) {
            Box box = open(address);
            synchronized (box) {
                box.collectors++;
            }
            return box;
        }

        @Override
        public void close() {
            own.forEach((address, box) -> {
                synchronized (box) {
                    box.collectors--;
                }
                leave(address, box);
            });
        }
    }

    StepRequest.Posted post(Address address, StepRequest.Parcel parcel, Duration patience) throws InterruptedException {
        Box box = open(address);
        try {
            synchronized (box) {
                box.waiting.put(parcel.sender(), parcel);
                box.notifyAll();
                try {
                    await(box, () -> !box.waiting.containsKey(parcel.sender()), patience);
                    return new StepRequest.Posted(!box.waiting.containsKey(parcel.sender()), box.collectors > 0);
                } finally {
                    box.waiting.remove(parcel.sender(), parcel);
                }
            }
        } finally {
            leave(address, box);
        }
    }

    boolean isAttended(Address address) {
        Box box = open(address);
        try {
            synchronized (box) {
                return box.collectors > 0;
            }
        } finally {
            leave(address, box);
        }
    }

    private synchronized Box open(Address address) {
        Box box = boxes.computeIfAbsent(address, unused -> new Box());
        box.users++;
        return box;
    }

    private synchronized void leave(Address address, Box box) {
        if (--box.users == 0) {
            boxes.remove(address);
        }
    }

    private static void await(Box box, BooleanSupplier condition, Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(box, deadline - System.nanoTime());
        }
    }
}
