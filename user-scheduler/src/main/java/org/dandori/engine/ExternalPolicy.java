package org.dandori.engine;

import org.dandori.policy.Policy;

/** A policy that runs outside this process, and has to be ended. */
public interface ExternalPolicy extends Policy, AutoCloseable {
    /** Any thread may call it, at any time; a call that is under way then fails. */
    @Override
    void close();
}
