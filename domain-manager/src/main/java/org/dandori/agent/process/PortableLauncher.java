package org.dandori.agent.process;

import com.sun.jna.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteException;
import org.apache.commons.exec.ExecuteResultHandler;
import org.apache.commons.exec.ExecuteStreamHandler;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.process.LaunchException.Cause;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;
import oshi.SystemInfo;
import oshi.software.os.OSProcess;
import oshi.software.os.OperatingSystem;

/** Starts trees through Commons Exec, wherever Java runs. */
final class PortableLauncher implements Launcher {
    private final OperatingSystem system = new SystemInfo().getOperatingSystem();
    private final int niceness;

    PortableLauncher(int niceness) {
        this.niceness = niceness;
    }

    @Override
    public ProcessTree start(Launch asked) throws LaunchException {
        Launch launch = Platform.isWindows() || asked.settings().equals(ProcessSettings.NONE)
                ? asked
                : SettingShell.around(asked, asked.settings());
        String program = ProgramSearch.locate(launch);
        ProgramSearch.require(launch, program);
        for (Map.Entry<String, String> variable : launch.environment().entrySet()) {
            if (Utf8.hasStrayBytes(variable.getKey() + variable.getValue())) {
                throw new LaunchException(
                        Cause.MISSING,
                        "the variable " + Printable.line(variable.getKey())
                                + " is not UTF-8, and only a Linux node can pass that on");
            }
        }
        List<String> argv = new ArrayList<>();
        String nice = niceness > 0 ? ProgramSearch.helper("nice") : null;
        if (nice != null) {
            argv.addAll(List.of(nice, "-n", Integer.toString(niceness)));
        }
        argv.add(launch.folder().resolve(program).toString());
        argv.addAll(launch.argv().subList(1, launch.argv().size()));
        Execution execution = new Execution(launch);
        try {
            execution.execute(
                    SystemPrograms.exactly(argv.get(0), argv.subList(1, argv.size())), launch.environment(), execution);
            return new PortableTree(execution.started.join(), launch.mark(), this);
        } catch (IOException | CompletionException failed) {
            Throwable cause = failed;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new LaunchException(Cause.COMMAND, "cannot start " + program + ": " + cause.getMessage());
        }
    }

    /** Sends output straight to files: Commons Exec's pumps would block while any descendant held their pipes. */
    private static final class Execution extends DefaultExecutor implements ExecuteResultHandler, ExecuteStreamHandler {
        private final Launch launch;
        private final CompletableFuture<Process> started = new CompletableFuture<>();

        @SuppressWarnings("deprecation") // Its builder cannot make a subclass.
        Execution(Launch launch) {
            this.launch = launch;
            setStreamHandler(this);
            setExitValues(null);
        }

        @Override
        protected Process launch(CommandLine command, Map<String, String> environment, Path folder) throws IOException {
            ProcessBuilder builder = new ProcessBuilder(command.toStrings())
                    .directory(launch.folder().toFile())
                    .redirectOutput(Redirect.appendTo(launch.outputs().get(0).toFile()))
                    .redirectError(Redirect.appendTo(launch.outputs().get(1).toFile()));
            builder.environment().clear();
            builder.environment().putAll(environment);
            Process process = builder.start();
            started.complete(process);
            return process;
        }

        @Override
        public void onProcessComplete(int status) {}

        @Override
        public void onProcessFailed(ExecuteException failure) {
            started.completeExceptionally(failure);
        }

        @Override
        public void setProcessInputStream(OutputStream input) throws IOException {
            input.close();
        }

        @Override
        public void setProcessErrorStream(InputStream errors) {}

        @Override
        public void setProcessOutputStream(InputStream output) {}

        @Override
        public void start() {}

        @Override
        public void stop() {}
    }

    OperatingSystem system() {
        return system;
    }

    /** The processes with a wanted mark. This looks at every process on the machine. */
    List<ProcessHandle> marked(Predicate<String> wanted) {
        List<ProcessHandle> found = new ArrayList<>();
        for (OSProcess process : system.getProcesses()) {
            String mark = process.getEnvironmentVariables().get(Launch.MARK);
            if (mark != null && wanted.test(mark)) {
                ProcessHandle.of(process.getProcessID()).ifPresent(found::add);
            }
        }
        return found;
    }

    @Override
    public Enforcement enforcement() {
        return Enforcement.withoutCgroups(Platform.isWindows() ? "the system" : "signals");
    }

    @Override
    public void endLeftovers(String markPrefix, List<String> identities) {
        List<ProcessHandle> found = marked(mark -> mark.startsWith(markPrefix));
        ProcessHandle.allProcesses()
                .filter(process -> identities.contains(PortableTree.identity(process)))
                .forEach(found::add);
        for (ProcessHandle process : found) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    @Override
    public void tidy() {}

    @Override
    public void close() {}
}
