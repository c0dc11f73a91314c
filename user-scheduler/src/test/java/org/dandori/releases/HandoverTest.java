package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.extension.Extension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an agent forgot about a run in an upgrade could make a result wrong, and no other test would notice. */
class HandoverTest {
    /** A field that is not listed must either be in the class's {@code Handed…} record under its own name, or be added here. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # class          | made again by the new build, or handed over under another name  | unset or spent while the process runs
            RunControls      | node tree log snapshotter frozenByNode frozen activeSince sampledAt identity standing slurm memory periodBegan | intent complaint terminated terminatedAt interruptible bearable cpuDebt
            LinuxTree        | launch launcher lostItsParent                                   | ended awaited containerStarted
            Cgroup           | folders                                                         |
            RunLog           | named files cut ends                                            |
            StateSaver       | run assignment node log helpers manager criu scratch checkpoint | dump periodicUpload unusable
            Execution        | run task node disk helpers manager inherited assignment workspace saves arguments terminal metricsFile container | exit saved metrics outputs remark
            TaskTerminal     | log transcript buffer tree viewer viewerName still lines        | closed unread
            RunFolder        | cache job run task pin record plan expected                     | known deleted resumed reused
            SharedRunFolder  |                                                                 | settled last
            PrivateRunFolder |                                                                 | left partial cachedImage
            Container        | run calls                                                       |
            InPlaceOutputs   | job run task open                                               | remark
            RunRecord        | job task run sources notes                                      | making
            """)
    void everyFieldOfARunIsAccountedFor(String name, String madeAgain, String unused) {
        Class<?> type = ProductClasses.ALL.stream()
                .filter(each -> each.getSimpleName().equals(name) && each.getEnclosingClass() == null)
                .findFirst()
                .orElseThrow();
        Set<String> handed = Stream.of(type.getDeclaredClasses())
                .filter(inner -> inner.getSimpleName().startsWith("Handed"))
                .flatMap(HandoverTest::fieldsOf)
                .collect(Collectors.toSet());
        List<String> listed = List.of((madeAgain + " " + unused).split(" +", -1));
        assertThat(fieldsOf(type).filter(field -> !handed.contains(field) && !listed.contains(field)))
                .as("fields of %s that an upgrade would lose", name)
                .isEmpty();
    }

    @Test
    void anExtensionThatMakesRunsReadyTakesThemOver() {
        assertThat(ProductClasses.ALL.stream()
                        .filter(Extension.class::isAssignableFrom)
                        .filter(type -> declares(type, "prepare")
                                || declares(type, "addVariables")
                                || declares(type, "verify")))
                .hasSizeGreaterThan(3)
                .allMatch(type -> declares(type, "takeOver"));
    }

    private static Stream<String> fieldsOf(Class<?> type) {
        return Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(Field::getName);
    }

    private static boolean declares(Class<?> type, String method) {
        return Stream.of(type.getDeclaredMethods()).map(Method::getName).anyMatch(method::equals);
    }
}
