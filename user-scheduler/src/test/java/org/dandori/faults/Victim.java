package org.dandori.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.startup.LocalScheduler;
import org.jspecify.annotations.Nullable;

/** A part of the domain that can be killed and started again. */
public interface Victim {
    String name();

    /** Starts a life, and waits until it is up. */
    void start() throws IOException, InterruptedException;

    ProcessHandle process() throws IOException;

    /** The account's scheduler, started the way that commands start it. */
    record Scheduler(Account account) implements Victim {
        @Override
        public String name() {
            return "scheduler";
        }

        @Override
        public void start() throws IOException, InterruptedException {
            LocalScheduler.wake(account.home(), account.environment(), notice -> {});
            Lab.until(() -> assertThat(LocalScheduler.process(account.home())).isPresent());
        }

        @Override
        public ProcessHandle process() throws IOException {
            return ProcessHandle.of(LocalScheduler.process(account.home()).orElseThrow())
                    .orElseThrow();
        }
    }

    /** The manager or an agent, in the foreground. */
    final class Command implements Victim {
        private final String name;
        private final Account account;
        private final Jvms jvms;
        private final List<String> wrapper;
        private final List<String> arguments;
        private final List<String> firstTime;
        private final String greeting;
        private final Path log;
        private volatile @Nullable Process process;

        /**
         * @param firstTime further arguments for its first life
         * @param greeting what it says once it is up
         */
        public Command(
                String name,
                Account account,
                Jvms jvms,
                List<String> wrapper,
                List<String> arguments,
                List<String> firstTime,
                String greeting,
                Path log) {
            this.name = name;
            this.account = account;
            this.jvms = jvms;
            this.wrapper = wrapper;
            this.arguments = arguments;
            this.firstTime = firstTime;
            this.greeting = greeting;
            this.log = log;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public void start() throws IOException {
            int saidBefore = said().length();
            List<String> words = new ArrayList<>(wrapper);
            words.addAll(jvms.dandori());
            words.addAll(arguments);
            words.addAll(process == null ? firstTime : List.of());
            ProcessBuilder builder = new ProcessBuilder(words)
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
            builder.environment().clear();
            builder.environment().putAll(account.environment());
            Process started = builder.start();
            process = started;
            Lab.until(() -> assertThat(!started.isAlive() || said().indexOf(greeting, saidBefore) >= 0)
                    .as("%s is up: %s", name, said().substring(saidBefore))
                    .isTrue());
            assertThat(said().substring(saidBefore)).contains(greeting);
        }

        /** In all its lives. */
        public String said() throws IOException {
            return Files.exists(log) ? Files.readString(log) : "";
        }

        @Override
        public ProcessHandle process() {
            return Objects.requireNonNull(process).toHandle();
        }

        /** Asks it to end, and insists after a while. */
        public void stop() throws InterruptedException {
            Process last = process;
            if (last != null) {
                last.destroy();
                if (!last.waitFor(30, TimeUnit.SECONDS)) {
                    last.destroyForcibly().waitFor();
                }
            }
        }
    }
}
