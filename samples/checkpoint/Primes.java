package checkpoint;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.BitSet;
import java.util.stream.IntStream;

/** Counts the primes below so many hundred million, a block at a time. On SIGTERM it saves its place and exits 85. */
public final class Primes {
    private static final int BLOCK = 100_000_000;
    private static final int SEGMENT = 1_000_000;
    private static final int SAVED = 85;

    private static volatile boolean askedToSave;

    private Primes() {}

    public static void main(String[] arguments) throws IOException {
        int blocks = Integer.parseInt(arguments[0]);
        Path place = Path.of(System.getenv().getOrDefault("DANDORI_CHECKPOINT_DIR", "."), "place");
        String[] saved = Files.exists(place) ? Files.readString(place).split(" ", 2) : new String[] {"0", "0"};
        int done = Integer.parseInt(saved[0]);
        long count = Long.parseLong(saved[1]);

        // SIGTERM runs this hook. It keeps the JVM alive until the loop below has reached the end of a block.
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            askedToSave = true;
            try {
                main.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));

        String node = System.getenv().getOrDefault("DANDORI_NODE", "this machine");
        int[] divisors = IntStream.rangeClosed(3, (int) Math.sqrt((double) blocks * BLOCK))
                .filter(Primes::isPrime)
                .toArray();
        while (done < blocks) {
            if (askedToSave) {
                Path draft = Files.writeString(place.resolveSibling("draft"), done + " " + count);
                Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
                Runtime.getRuntime().halt(SAVED);
            }
            for (long from = (long) done * BLOCK; from < (done + 1L) * BLOCK; from += SEGMENT) {
                count += primesInSegment(from, divisors);
            }
            done++;
            System.err.println("block " + done + " of " + blocks + " on " + node);
        }
        System.out.println(count + " primes below " + (long) blocks * BLOCK);
        // Not a plain return: after a late SIGTERM that would exit with 143.
        Runtime.getRuntime().halt(0);
    }

    private static boolean isPrime(int number) {
        return IntStream.rangeClosed(2, (int) Math.sqrt(number)).noneMatch(divisor -> number % divisor == 0);
    }

    /** Sieves the odd numbers. In the first segment, 1 is counted in the place of 2. */
    private static int primesInSegment(long from, int[] divisors) {
        BitSet composite = new BitSet(SEGMENT / 2);
        for (long divisor : divisors) {
            long first = Math.max(divisor, (from / divisor + 1) | 1) * divisor;
            for (long multiple = first; multiple < from + SEGMENT; multiple += 2 * divisor) {
                composite.set((int) (multiple - from) / 2);
            }
        }
        return SEGMENT / 2 - composite.cardinality();
    }
}
