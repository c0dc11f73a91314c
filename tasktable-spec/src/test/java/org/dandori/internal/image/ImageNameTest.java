package org.dandori.internal.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.dandori.internal.text.InputException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageNameTest {
    private static final String DIGEST = "sha256:" + "0f".repeat(32);

    @ParameterizedTest
    @CsvSource({
        "python, docker.io/library/python:latest",
        "docker://lab/tool:1.2-b, docker.io/lab/tool:1.2-b",
        "example.org:5000/a/b/c, example.org:5000/a/b/c:latest",
        "localhost:5000/a:1@DIGEST, localhost:5000/a@DIGEST",
        "docker://example.org/odd.sif, example.org/odd.sif:latest"
    })
    void aReferenceIsSpelledOut(String typed, String whole) {
        assertThat(((ImageName.InRegistry) ImageName.parse(typed.replace("DIGEST", DIGEST))).whole())
                .isEqualTo(whole.replace("DIGEST", DIGEST));
        assertThat(ImageName.needsApptainer(typed)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "My Tools.SIF, My Tools.SIF, true",
        "i/a.tar.gz, i/a.tar.gz, false",
        "./a, ./a, false",
        "oci-archive:a, a, false"
    })
    void aFileIsKnownByItsForm(String typed, String path, boolean ofApptainer) {
        assertThat(ImageName.parse(typed)).isEqualTo(new ImageName.InFile(path));
        assertThat(ImageName.needsApptainer(typed)).isEqualTo(ofApptainer);
    }

    @ParameterizedTest
    @CsvSource({
        "Python:3, neither a reference",
        "--privileged, neither a reference",
        "python@sha256:12, neither a reference",
        "a b.org/c, neither a reference",
        "library://alpine, apptainer pull",
        "localhost/mine, podman save",
        "~/a.sif, in full"
    })
    void anythingElseIsRefused(String typed, String advice) {
        assertThatThrownBy(() -> ImageName.parse(typed))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(advice);
    }
}
