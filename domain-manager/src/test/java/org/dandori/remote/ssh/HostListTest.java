package org.dandori.remote.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.internal.text.InputException;
import org.dandori.remote.login.Destination;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostListTest {
    @TempDir
    Path folder;

    private static List<String> read(Path file) {
        HostList list = new HostList();
        list.addFile(file);
        return list.hosts().stream()
                .map(host -> host.destination() + "=" + host.cpus().orElse(0))
                .toList();
    }

    private List<String> read(String text) throws IOException {
        return read(Files.writeString(folder.resolve("hosts"), text));
    }

    @Test
    void readsEachToolsForm() throws IOException {
        assertThat(read("a slots=4 max_slots=8\nb:2\n3/ann@c\nd\ne max-slots=6\nf port=2222 user=bo\n[::1]:5\n:\n"))
                .containsExactly("a=4", "b=2", "ann@c=3", "d=0", "e=6", "bo@f:2222=0", "::1=5");
    }

    @Test
    void aRepeatedHostAddsUpItsSlots() throws IOException {
        assertThat(read("a\nb slots=2\nA\nb slots=3\na\n")).containsExactly("a=3", "b=5");
    }

    @Test
    void takesFilesAsPeopleSaveThem() throws IOException {
        assertThat(read("\uFEFF# lab\r\n\r\n  a\tSlots = 4 # old\r\nb : 2\u00A0\r\n3 / c"))
                .containsExactly("a=4", "b=2", "c=3");
        assertThat(read("\u200Ba\u3000slots=4\nb:2 ifhn=b-fast binding=core")).containsExactly("a=4", "b=2");
    }

    @Test
    void aCountThatMayBeTheSshPortIsRemarkedOn() throws IOException {
        HostList list = new HostList();
        list.addFile(Files.writeString(folder.resolve("hosts"), "a:22\nb:24\nc slots=22\n"));
        assertThat(list.remarks()).singleElement().asString().contains("line 1", "22 CPUs", "port=22");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a slots=0         | line 2
            a slots=four      | four
            a:2 slots=3       | twice
            a:2222            | port=2222
            [a]:2222          | port=2222
            [lab]             | heading
            a b               | one host a line
            a,4               | is not a host
            4/ssh -p 22 a     | ssh configuration
            -oProxyCommand=x  | is not a host
            """)
    void namesTheLineAndTheFault(String line, String fault) {
        assertThatThrownBy(() -> read("fine\n" + line))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("hosts, line 2", fault);
    }

    @Test
    void onTheCommandLineANumberIsAPort() {
        assertThat(Destination.parse("ann@corp@a.b:2222")).isEqualTo(new Destination("ann@corp", "a.b", 2222));
        assertThat(Destination.parse("[fe80::1]:22")).isEqualTo(new Destination("", "fe80::1", 22));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-a", "-l@a", "a b", "a;b", "$(a)", "a:0", "a:65536", "a:", "@a"})
    void refusesWhatIsNoHost(String text) {
        assertThatThrownBy(() -> Destination.parse(text)).isInstanceOf(InputException.class);
    }

    @Test
    void readsRealHostFiles() {
        Path files = Path.of(System.getProperty("dandori.root"), "../shared/data/hostfiles");
        assumeTrue(Files.isDirectory(files), "needs ../shared/data");
        assertThat(read(files.resolve("openmpi-slots.txt"))).hasSize(13).allMatch(host -> host.endsWith("=12"));
        assertThat(read(files.resolve("openmpi-repeated.txt")))
                .singleElement()
                .asString()
                .endsWith("=16");
        assertThat(read(files.resolve("mpich-colon.txt"))).hasSize(2).allMatch(host -> host.endsWith("=1"));
        assertThat(read(files.resolve("parallel-sshlogin.txt")))
                .extracting(host -> host.split("=", 2)[1])
                .containsExactly("15", "5", "5", "5");
    }
}
