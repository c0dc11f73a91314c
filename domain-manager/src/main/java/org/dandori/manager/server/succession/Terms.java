package org.dandori.manager.server.succession;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.server.transport.Certificate;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Store;

/** Makes and checks terms with the manager's key, so that no node or user can unseat a manager by its own word. */
record Terms(Store store, DomainIdentity identity) {
    private static final String ALGORITHM = "HmacSHA256";

    /** Whether the domain has never moved or been restored. */
    boolean isFirst() {
        return identity.epoch() == 1 && identity.moves() == 0;
    }

    ManagerTerm own(String host, Endpoint endpoint) {
        return sign(identity.epoch(), identity.moves(), host, endpoint);
    }

    ManagerTerm afterMove(String host, Endpoint endpoint) {
        return sign(identity.epoch(), identity.moves() + 1, host, endpoint);
    }

    boolean isGenuine(ManagerTerm term) {
        return store.setting(Certificate.class).isPresent()
                && MessageDigest.isEqual(
                        term.proof().getBytes(UTF_8),
                        sign(term.epoch(), term.moves(), term.host(), term.endpoint())
                                .proof()
                                .getBytes(UTF_8));
    }

    /** Loopback would lead another machine to itself. */
    static Endpoint forOthers(Endpoint endpoint) {
        List<String> all = endpoint.remote().addresses();
        return endpoint.withAddresses(all.stream()
                .filter(address -> all.size() == 1 || !address.startsWith("127."))
                .toList());
    }

    private ManagerTerm sign(long epoch, int moves, String host, Endpoint endpoint) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(
                    store.setting(Certificate.class).orElseThrow().privateKey(), ALGORITHM));
            List<String> words = new ArrayList<>(List.of(identity.domain(), epoch + " " + moves, host, endpoint.pin()));
            words.addAll(endpoint.addresses());
            byte[] proof = mac.doFinal(String.join("\n", words).getBytes(UTF_8));
            return new ManagerTerm(epoch, moves, host, endpoint, HexFormat.of().formatHex(proof));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
