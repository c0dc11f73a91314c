/** The same routes over HTTP, with the dashboard's pages and the metrics. */
@NullMarked
package org.dandori.manager.server.http;

import org.jspecify.annotations.NullMarked;
