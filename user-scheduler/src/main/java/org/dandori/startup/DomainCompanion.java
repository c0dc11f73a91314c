package org.dandori.startup;

import java.io.Closeable;
import java.io.IOException;
import org.dandori.internal.home.Home;

/** Something of the command's that lives in a domain's process. It is found as a service, since this package is below it. */
public interface DomainCompanion {
    Closeable start(Home home) throws IOException;
}
