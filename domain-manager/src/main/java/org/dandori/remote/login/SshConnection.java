package org.dandori.remote.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.Channel;
import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.Session;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.dandori.internal.threads.Threads;

/** An open SSH session, and those of the jump hosts that carry it. */
public final class SshConnection implements Shell, AutoCloseable {
    /**
     * Reads a script from the head of standard input and leaves it the rest. So the login shell, which may be csh or
     * fish, parses nothing but this line, and {@code ps} shows nothing else.
     */
    static final String READ_SCRIPT = "read -r size && eval \"$(dd bs=1 count=$size 2>/dev/null)\"";

    private static final String COMMAND = "sh -c '" + READ_SCRIPT + "'";
    private static final String OUTPUT_BEGINS = "dandori-output-begins";
    private static final int CHANNEL_MILLIS = 30_000;
    private static final Duration SCRIPT_PATIENCE = Duration.ofMinutes(5);
    private static final int MOST_OUTPUT = 1 << 22;

    private final List<Session> sessions;
    private final Session session;

    SshConnection(List<Session> sessions) {
        this.sessions = List.copyOf(sessions);
        session = sessions.get(sessions.size() - 1);
    }

    @Override
    public Result run(String script, Input input) throws IOException {
        return run(COMMAND, "", script, input);
    }

    /** This machine as root, through sudo, asking for its password if it wants one. */
    public Shell asRoot(Logins logins) throws IOException {
        Result plain = run("[ \"$(id -u)\" = 0 ] && echo is-root || sudo -n true");
        if (plain.output().contains("is-root")) {
            return this;
        }
        if (plain.exit() == 0) {
            return (script, input) -> run("sudo -n -H " + COMMAND, "", script, input);
        }
        if (plain.exit() == 127) {
            throw new SshException("sudo is not installed there; log in as root, or leave out --sudo");
        }
        String sudo = "sudo -k -S -H -p '' ";
        for (int attempt = 0; attempt < 3; attempt++) {
            Optional<String> password =
                    logins.ask("sudo password for " + session.getUserName() + "@" + session.getHost() + ": ", true);
            if (password.isEmpty()) {
                break;
            }
            String line = password.get() + "\n";
            plain = run(sudo + "true", out -> out.write(line.getBytes(UTF_8)));
            if (plain.exit() == 0) {
                return (script, input) -> run(sudo + COMMAND, line, script, input);
            }
        }
        throw new SshException("sudo refused: " + plain.reason());
    }

    private Result run(String command, String preamble, String script, Input input) throws IOException {
        Capture output = new Capture();
        Capture errors = new Capture();
        ChannelExec channel = null;
        try {
            channel = (ChannelExec) session.openChannel("exec");
            channel.setCommand(command);
            channel.setOutputStream(output);
            channel.setErrStream(errors);
            OutputStream remote = channel.getOutputStream();
            channel.connect(CHANNEL_MILLIS);
            try (OutputStream out = new BufferedOutputStream(remote, 1 << 16)) {
                out.write(preamble.getBytes(UTF_8));
                writeScript("echo " + OUTPUT_BEGINS + "; echo " + OUTPUT_BEGINS + " >&2\n" + script, out);
                input.writeTo(out);
            } catch (IOException e) {
                // A script that fails stops reading, and has the better story to tell.
                errors.writeBytes((channel.isEOF() ? "" : e.getMessage() + "\n").getBytes(UTF_8));
            }
            awaitClose(channel);
            if (channel.getExitStatus() < 0) {
                throw new SshException("the connection was lost");
            }
            return new Result(channel.getExitStatus(), afterGreeting(output), afterGreeting(errors));
        } catch (JSchException e) {
            throw new SshException("it would not run a command: " + e.getMessage(), e);
        } finally {
            if (channel != null) {
                channel.disconnect();
            }
        }
    }

    /** What the script itself printed. The login's start-up files come first, and need not end their last line. */
    private static String afterGreeting(Capture printed) {
        String text = printed.toString(UTF_8);
        int mark = text.indexOf(OUTPUT_BEGINS + "\n");
        return mark < 0 ? text : text.substring(mark + OUTPUT_BEGINS.length() + 1);
    }

    static void writeScript(String script, OutputStream out) throws IOException {
        byte[] bytes = script.getBytes(UTF_8);
        out.write((bytes.length + "\n").getBytes(UTF_8));
        out.write(bytes);
    }

    // JSch has no event for it, and the exit status may follow the end of the output.
    private static void awaitClose(Channel channel) throws SshException {
        long deadline = System.nanoTime() + SCRIPT_PATIENCE.toNanos();
        while (!channel.isClosed()) {
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new SshException("a command there did not finish");
            }
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    /** A connection that the other machine makes for us, to see what it can reach. */
    public Socket dial(String host, int port, Duration patience) throws IOException {
        return relay(host, port, (int) patience.toMillis()).getSocket();
    }

    StreamSocket relay(String host, int port, int millis) throws IOException {
        try {
            Channel channel = session.getStreamForwarder(host, port);
            InputStream from = channel.getInputStream();
            OutputStream to = channel.getOutputStream();
            channel.connect(millis);
            // This kind of channel reports a refusal by closing.
            if (!channel.isConnected()) {
                throw new JSchException("refused");
            }
            return new StreamSocket(from, to, channel::disconnect);
        } catch (JSchException e) {
            throw new SshException(
                    session.getHost() + " cannot reach " + host + " port " + port + ", or forbids forwarding", e);
        }
    }

    /** Has the other machine listen on its loopback port, and pass what arrives to an address of this one. */
    public void listen(int remotePort, String host, int port) throws SshException {
        // JSch announces the reply by interrupting the asking thread, sometimes after the call has returned. That would
        // close whatever channel the caller uses next, so a thread is spent on it.
        Supplier<Optional<JSchException>> request = () -> {
            try {
                session.setPortForwardingR("127.0.0.1", remotePort, host, port);
                return Optional.empty();
            } catch (JSchException e) {
                return Optional.of(e);
            }
        };
        Optional<JSchException> refusal = CompletableFuture.supplyAsync(
                        request, job -> Threads.start("ssh-listen", job))
                .join();
        if (refusal.isPresent()) {
            throw new SshException(
                    SshException.Kind.FORWARDING_REFUSED,
                    "its SSH server would not listen on port " + remotePort + " (in use, or AllowTcpForwarding is off)",
                    refusal.get());
        }
    }

    /** Lines of a known_hosts file that vouch for just the servers of this connection. */
    public List<String> hostKeys() {
        return sessions.stream()
                .flatMap(each -> ((KnownHosts) each.getHostKeyRepository()).lines().stream())
                .toList();
    }

    public boolean isOpen() {
        return session.isConnected();
    }

    @Override
    public void close() {
        for (int i = sessions.size() - 1; i >= 0; i--) {
            sessions.get(i).disconnect();
        }
    }

    /** Keeps no more than a script has reason to print. */
    private static final class Capture extends ByteArrayOutputStream {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            super.write(bytes, offset, Math.min(length, MOST_OUTPUT - count));
        }
    }
}
