package org.dandori.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class TaskMetricsTest {
    private static String compact(String text) throws IOException {
        return TaskMetrics.compact(text.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
    }

    @Test
    void keepsNumbersAsWrittenAndTheLastOfEachName() throws IOException {
        String json = compact(
                "\uFEFF{'loss': 9, 'n': 12345678901234567890}\r\n{'loss': -.50, 'bad': NaN, 't': {'f1': 1e-7, 'k': [1, -Infinity]}}");
        assertThat(json.replace('"', '\''))
                .isEqualTo("{'loss':-0.50,'n':12345678901234567890,'bad':'NaN','t':{'f1':1e-7,'k':[1,'-Infinity']}}");
        assertThat(TaskMetrics.cells(json))
                .hasToString("{loss=-0.50, n=12345678901234567890, bad=NaN, t.f1=1e-7, t.k=[1,\"-Infinity\"]}");
        assertThat(compact(" \n")).isEmpty();
    }

    @Test
    void refusesWhatIsNotASmallWholeObject() {
        assertThatThrownBy(() -> compact("[1]")).hasMessageContaining("not a JSON object");
        assertThatThrownBy(() -> compact("{'a': 1")).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> compact("{'a': '" + "x".repeat(20_000) + "'}"))
                .hasMessageContaining("larger than 16K");
    }
}
