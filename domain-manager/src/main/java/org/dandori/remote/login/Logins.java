package org.dandori.remote.login;

import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.Session;
import com.jcraft.jsch.UIKeyboardInteractive;
import com.jcraft.jsch.UserInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Opens connections, from any thread, sharing what the user has unlocked and agreed to. */
public final class Logins {
    private static final int KEEP_ALIVE_MILLIS = 10_000;

    /** OpenSSH drops connections at random once ten are logging in, as those through one jump host would be. */
    private final Semaphore handshakes = new Semaphore(8);

    private final LoginPrompts questions;
    private final Keyring keyring;
    private boolean trustsAllNewKeys; // guarded by questions

    public Logins(LoginPrompts questions) {
        this.questions = questions;
        keyring = new Keyring(questions);
    }

    public SshConnection open(List<Hop> route) throws IOException {
        if (route.size() == 1 && route.get(0).proxyCommand().isEmpty()) {
            return pass(route);
        }
        handshakes.acquireUninterruptibly();
        try {
            return pass(route);
        } finally {
            handshakes.release();
        }
    }

    private SshConnection pass(List<Hop> route) throws IOException {
        List<Session> sessions = new ArrayList<>();
        for (Hop hop : route) {
            try {
                sessions.add(logIn(hop, sessions, new KnownHosts(hop)));
            } catch (IOException e) {
                if (!sessions.isEmpty()) {
                    new SshConnection(sessions).close();
                }
                throw sessions.size() < route.size() - 1
                        ? new SshException("its jump host " + hop + ": " + e.getMessage(), e)
                        : e;
            }
        }
        return new SshConnection(sessions);
    }

    Optional<String> ask(String prompt, boolean secret) {
        synchronized (questions) {
            return questions.ask(prompt, secret);
        }
    }

    private Session logIn(Hop hop, List<Session> jumps, KnownHosts known) throws IOException {
        List<Identity> keys = keyring.keysFor(hop);
        try {
            Session session = prepare(hop, keys, known);
            if (!jumps.isEmpty()) {
                session.setProxy(new SshConnection(jumps).relay(hop.host(), hop.port(), hop.connectSeconds() * 1000));
            } else if (!hop.proxyCommand().isEmpty()) {
                Process carrier = new ProcessBuilder("/bin/sh", "-c", "exec " + hop.proxyCommand())
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                session.setProxy(
                        new StreamSocket(carrier.getInputStream(), carrier.getOutputStream(), carrier::destroy));
            }
            session.connect(hop.connectSeconds() * 1000);
            session.setServerAliveInterval(KEEP_ALIVE_MILLIS);
            session.setServerAliveCountMax(3);
            if (known.isNew()) {
                rememberOrClose(known, session);
            }
            return session;
        } catch (JSchException e) {
            Optional<String> objection = known.objection();
            if (objection.isPresent()) {
                throw new SshException(objection.get(), e);
            }
            if (!known.isNew() || hop.newKeys() == Hop.NewKeys.ACCEPT) {
                throw new SshException(
                        JschFailures.isRefusal(e) ? SshException.Kind.LOGIN_REFUSED : SshException.Kind.OTHER,
                        JschFailures.explain(e, hop, keys),
                        e);
            }
            // Asked between connections: a server hangs up on one that waits while other hosts' questions go first.
            requireTrust(hop, known);
            known.remember();
            return logIn(hop, jumps, known);
        }
    }

    private static void rememberOrClose(KnownHosts known, Session session) throws SshException {
        try {
            known.remember();
        } catch (IOException e) {
            session.disconnect();
            throw new SshException("cannot add its host key to " + known.getKnownHostsRepositoryID(), e);
        }
    }

    private Session prepare(Hop hop, List<Identity> keys, KnownHosts known) throws JSchException {
        JSch jsch = new JSch();
        for (Identity key : keys) {
            jsch.addIdentity(key, null);
        }
        Session session = jsch.getSession(hop.user(), hop.host(), hop.port());
        session.setHostKeyAlias(known.principal());
        session.setHostKeyRepository(known);
        session.setConfig("StrictHostKeyChecking", "yes");
        session.setConfig("FingerprintHash", "sha256");
        session.setConfig("PreferredAuthentications", String.join(",", hop.methods()));
        session.setConfig("NumberOfPasswordPrompts", "3");
        session.setUserInfo(new Passwords(hop));
        session.setDaemonThread(true);
        return session;
    }

    private void requireTrust(Hop hop, KnownHosts known) throws IOException {
        String unknown = "its host key is not known (" + known.fingerprint() + ")";
        if (hop.newKeys() == Hop.NewKeys.REFUSE) {
            throw new SshException(unknown + " and StrictHostKeyChecking is on");
        }
        synchronized (questions) {
            // Hosts behind one new jump host all arrive here; the first one's answer serves the rest.
            if (trustsAllNewKeys || known.isKnownByNow()) {
                return;
            }
            String answer = questions
                    .ask(
                            hop.keyName() + " is a new host. Its key is " + known.fingerprint()
                                    + ".\nTrust it? [yes/no/all] ",
                            false)
                    .orElseThrow(() -> new SshException(
                            unknown + "; run this at a terminal to be asked, or add --accept-new-keys"))
                    .strip()
                    .toLowerCase(Locale.ROOT);
            trustsAllNewKeys = answer.equals("all");
            if (!trustsAllNewKeys && !answer.equals("yes") && !answer.equals("y")) {
                throw new SshException("you did not trust its host key");
            }
            known.remember();
        }
    }

    /** Passes a server's requests for passwords and codes to the user. */
    private final class Passwords implements UserInfo, UIKeyboardInteractive {
        private final Hop hop;
        private String password = "";

        Passwords(Hop hop) {
            this.hop = hop;
        }

        @Override
        public boolean promptPassword(String message) {
            password = ask("Password for " + hop + ": ", true).orElse("");
            return !password.isEmpty();
        }

        @Override
        public String getPassword() {
            return password;
        }

        @Override
        public String @Nullable [] promptKeyboardInteractive(
                String destination, String name, String instruction, String[] prompts, boolean[] echo) {
            String[] answers = new String[prompts.length];
            for (int i = 0; i < prompts.length; i++) {
                Optional<String> answer = ask("(" + hop + ") " + Printable.lines(prompts[i]), !echo[i]);
                if (answer.isEmpty()) {
                    return null;
                }
                answers[i] = answer.get();
            }
            return answers;
        }

        @Override
        public @Nullable String getPassphrase() {
            return null;
        }

        @Override
        public boolean promptPassphrase(String message) {
            return false;
        }

        @Override
        public boolean promptYesNo(String message) {
            return false;
        }

        @Override
        public void showMessage(String banner) {}
    }
}
