package org.dandori.ssh.login;

import java.util.Optional;

/** The person at the terminal. Callers ask one question at a time; an empty answer means nobody is there. */
public interface Questions {
    /** For background processes and scripts. */
    Questions NOBODY = (prompt, secret) -> Optional.empty();

    Optional<String> ask(String prompt, boolean secret);
}
