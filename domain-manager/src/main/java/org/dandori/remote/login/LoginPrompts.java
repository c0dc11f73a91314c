package org.dandori.remote.login;

import java.util.Optional;

/** The person at the terminal. Callers ask one question at a time; an empty answer means nobody is there. */
public interface LoginPrompts {
    /** For background processes and scripts. */
    LoginPrompts NOBODY = (prompt, secret) -> Optional.empty();

    Optional<String> ask(String prompt, boolean secret);
}
