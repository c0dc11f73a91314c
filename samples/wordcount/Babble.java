package wordcount;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** {@code Babble SEED MEGABYTES TEXT}: made-up text whose words are as unevenly common as real ones (Zipf's law). */
public final class Babble {
    private static final int VOCABULARY = 20_000;
    private static final String CONSONANTS = "kstnhmyrwgzdbp";
    private static final String VOWELS = "aiueo";

    private Babble() {}

    public static void main(String[] arguments) throws IOException {
        byte[][] words = new byte[VOCABULARY][];
        for (int rank = 1; rank < VOCABULARY; rank++) {
            StringBuilder word = new StringBuilder();
            for (int rest = rank; rest > 0; rest /= CONSONANTS.length()) {
                word.append(CONSONANTS.charAt(rest % CONSONANTS.length()))
                        .append(VOWELS.charAt(rest % VOWELS.length()));
            }
            words[rank] = word.toString().getBytes(StandardCharsets.US_ASCII);
        }
        SplittableRandom random = new SplittableRandom(Long.parseLong(arguments[0]));
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(Path.of(arguments[2])))) {
            for (long left = Long.parseLong(arguments[1]) << 20; left > 0; ) {
                byte[] word = words[(int) Math.exp(random.nextDouble() * Math.log(VOCABULARY - 1))];
                out.write(word);
                out.write(random.nextInt(12) == 0 ? '\n' : ' ');
                left -= word.length + 1;
            }
        }
    }
}
