package org.dandori.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.ShellWords;
import org.junit.jupiter.api.Test;

class LexerTest {
    private static List<String> words(String line) throws Lexer.IncompleteException {
        return Lexer.parse(line).get(0).parts().stream()
                .map(Statement.Part::text)
                .toList();
    }

    @Test
    void keepsQuotesAndSubstitutionsWhole() throws Exception {
        assertThat(words("a 'b; c' \"$(d \")\" | e) f\" g\\ h#i 2>&1|j # note"))
                .containsExactly("a", "'b; c'", "\"$(d \")\" | e) f\"", "g\\ h#i", "2>&1", "|", "j");
    }

    @Test
    void separatesCommands() throws Exception {
        assertThat(Lexer.parse("a & b && c || d; !e; f").stream()
                        .map(one -> one.when() + " " + one.text() + " " + one.background()))
                .containsExactly(
                        "ALWAYS a true",
                        "ALWAYS b false",
                        "AFTER_SUCCESS c false",
                        "AFTER_FAILURE d false",
                        "ALWAYS !e; f false");
    }

    @Test
    void asksForMoreOrNamesWhatItLacks() {
        for (String line : List.of("a 'b", "a \\", "a |", "a &&", "a $(b")) {
            assertThatThrownBy(() -> Lexer.parse(line)).as(line).isInstanceOf(Lexer.IncompleteException.class);
        }
        assertThatThrownBy(() -> Lexer.parse("for i in 1; do a; done")).hasMessageContaining("no 'for'", ":::");
    }

    @Property(seed = "1")
    void aQuotedWordIsOneWordWhateverItHolds(
            @ForAll
                    @StringLength(max = 20)
                    @Chars({'\'', '"', '\\', '$', '(', ')', ';', '&', '|', ' ', '\n', '#', '!', 'a'})
                    String word)
            throws Exception {
        assertThat(words("x " + ShellWords.quote(word))).containsExactly("x", ShellWords.quote(word));
    }

    @Property(seed = "2")
    void anyLineIsReadOrRefusedInWords(
            @ForAll
                    @StringLength(max = 12)
                    @Chars({
                        '\'', '"', '\\', '$', '(', ')', '{', '}', ';', '&', '|', '<', '>', ' ', '\n', '#', '!', '`', '2'
                    })
                    String line) {
        try {
            assertThat(Lexer.parse(line))
                    .allMatch(statement ->
                            statement.local() != null || !statement.parts().isEmpty());
        } catch (Lexer.IncompleteException | InputException refused) {
            assertThat(refused.getMessage()).isNotBlank();
        }
    }
}
