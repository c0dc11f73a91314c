package org.dandori.dashboard;

import org.dandori.internal.protocol.Request;

/** Makes requests as the user who wants a chart, so that the core decides what they may see. */
public interface Asker {
    <R> R ask(Request<R> request);
}
