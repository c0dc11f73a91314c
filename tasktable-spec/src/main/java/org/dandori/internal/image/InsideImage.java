package org.dandori.internal.image;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.Vocabulary;

/** Software comes from the image, and data from the node. Submitters and agents draw that line by these rules. */
public final class InsideImage {
    /** It is the node's, although it lies in a system folder. */
    public static final String LASTING_SCRATCH = "/var/tmp";

    private static final Set<String> SYSTEM_FOLDERS =
            Vocabulary.of("bin boot dev etc lib lib32 lib64 libx32 nix opt proc root run sbin snap sys usr var");

    private static final Set<String> SOFTWARE_VARIABLES = Vocabulary.of("""
            PATH MANPATH INFOPATH SHELL ENV BASH_ENV PS1 PROMPT_COMMAND CPATH LIBRARY_PATH PKG_CONFIG_PATH CC CXX FC
            PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE VIRTUAL_ENV R_HOME PERL5LIB PERLLIB JAVA_HOME CLASSPATH
            NODE_PATH GEM_HOME GEM_PATH RUBYLIB GOROOT JULIA_DEPOT_PATH JULIA_LOAD_PATH CUDA_HOME CUDA_PATH ROCM_PATH
            LANG LANGUAGE LOCPATH TERMINFO SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE LOADEDMODULES""");

    private static final List<String> SOFTWARE_PREFIXES = List.of(
            "LD_",
            "LC_",
            "CONDA",
            "_CONDA",
            "_CE_",
            "MAMBA_",
            "PYENV_",
            "R_LIBS",
            "MODULE",
            "LMOD_",
            "BASH_FUNC_",
            "APPTAINER",
            "SINGULARITY");

    private InsideImage() {}

    /** Whether the path lies in a folder that the image brings, such as {@code /usr}. */
    public static boolean isSystemPath(String path) {
        return path.startsWith("/") && SYSTEM_FOLDERS.contains(path.split("/", 3)[1]);
    }

    /** What a container must see for the sake of an input. */
    public static String mountedFor(String input) {
        return Globs.isGlob(input) ? FilePaths.parent(Globs.literalPrefix(input)) : input;
    }

    /** The job's variables, less those that tell of the submitter's own software and locales. */
    public static Map<String, String> inherited(Map<String, String> variables) {
        Map<String, String> kept = new HashMap<>(variables);
        kept.keySet()
                .removeIf(name -> SOFTWARE_VARIABLES.contains(name)
                        || SOFTWARE_PREFIXES.stream().anyMatch(name::startsWith));
        return kept;
    }
}
