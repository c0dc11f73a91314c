package org.dandori.remote.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.AgentIdentityRepository;
import com.jcraft.jsch.AgentProxyException;
import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.SSHAgentConnector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The account's keys. One serves all the hosts of a command, so a passphrase is asked once, and only if needed. */
final class Keyring {
    private static final int TRIES = 3;

    private final LoginPrompts questions;
    private final Map<String, List<Identity>> files = new HashMap<>();

    Keyring(LoginPrompts questions) {
        this.questions = questions;
    }

    /** The keys to offer, in the order of ssh: the agent's that the configuration names, its others, then files. */
    List<Identity> keysFor(Hop hop) {
        List<Identity> named = hop.identityFiles().stream()
                .flatMap(file -> load(file).stream())
                .toList();
        List<Identity> inAgent = agentKeys(hop);
        List<Identity> keys = new ArrayList<>();
        inAgent.stream().filter(key -> isAmong(key, named)).forEach(keys::add);
        inAgent.stream()
                .filter(key -> !hop.identitiesOnly() && !isAmong(key, named))
                .forEach(keys::add);
        named.stream().filter(key -> !isAmong(key, inAgent)).forEach(keys::add);
        List<Identity> signers = Stream.concat(inAgent.stream(), named.stream()).toList();
        List<Identity> certified = new ArrayList<>();
        Stream.concat(
                        hop.certificateFiles().stream(),
                        hop.identityFiles().stream().map(file -> file + "-cert.pub"))
                .distinct()
                .forEach(file -> CertifiedKey.read(file, signers).ifPresent(certified::add));
        // A certificate in the agent counts as named when its key is.
        for (Identity key : inAgent) {
            if (CertifiedKey.isCertificate(key)) {
                boolean offered = keys.remove(key);
                if (offered || named.stream().anyMatch(each -> CertifiedKey.certifies(key.getPublicKeyBlob(), each))) {
                    certified.add(new CertifiedKey(key.getName(), key.getPublicKeyBlob(), key));
                }
            }
        }
        keys.addAll(0, certified);
        return keys;
    }

    private static boolean isAmong(Identity key, List<Identity> keys) {
        return keys.stream().anyMatch(other -> Arrays.equals(key.getPublicKeyBlob(), other.getPublicKeyBlob()));
    }

    private static List<Identity> agentKeys(Hop hop) {
        if (hop.agentSocket().isEmpty()) {
            return List.of();
        }
        try {
            return new AgentIdentityRepository(new SSHAgentConnector(Path.of(hop.agentSocket()))).getIdentities();
        } catch (AgentProxyException e) {
            return List.of();
        }
    }

    private synchronized List<Identity> load(String file) {
        return files.computeIfAbsent(file, path -> {
            JSch reader = new JSch();
            try {
                if (Files.isReadable(Path.of(path))) {
                    reader.addIdentity(path);
                }
            } catch (JSchException e) {
                // A hardware token's key, say: ssh-agent may still hold it, and a refusal lists the keys tried.
            }
            return reader.getIdentityRepository().getIdentities().stream()
                    .<Identity>map(key -> key.isEncrypted() ? new LockedKey(key) : key)
                    .toList();
        });
    }

    /** Unlocked when a server has said that it would accept it. */
    private final class LockedKey implements Identity {
        private final Identity key;
        private int tries;

        LockedKey(Identity key) {
            this.key = key;
        }

        private boolean unlock() {
            synchronized (questions) {
                while (key.isEncrypted() && tries++ < TRIES) {
                    Optional<String> answer = questions.ask("Passphrase for " + key.getName() + ": ", true);
                    if (answer.isEmpty() || answer.get().isEmpty()) {
                        tries = TRIES;
                    } else {
                        setPassphrase(answer.get().getBytes(UTF_8));
                    }
                }
                return !key.isEncrypted();
            }
        }

        @Override
        public boolean setPassphrase(byte[] passphrase) {
            try {
                return key.setPassphrase(passphrase);
            } catch (JSchException e) {
                return false;
            }
        }

        @Override
        public byte @Nullable [] getPublicKeyBlob() {
            return key.getPublicKeyBlob() != null || unlock() ? key.getPublicKeyBlob() : null;
        }

        @Override
        public byte @Nullable [] getSignature(byte[] data) {
            return unlock() ? key.getSignature(data) : null;
        }

        @Override
        public byte @Nullable [] getSignature(byte[] data, String algorithm) {
            return unlock() ? key.getSignature(data, algorithm) : null;
        }

        @Override
        public String getAlgName() {
            return key.getAlgName();
        }

        @Override
        public String getName() {
            return key.getName() + (key.isEncrypted() ? " (locked by a passphrase)" : "");
        }

        @Override
        public boolean isEncrypted() {
            return false;
        }

        @Override
        public void clear() {}
    }
}
