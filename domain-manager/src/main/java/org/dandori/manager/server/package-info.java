/** Drives the core with real time, a real store and real connections, and decides who may ask for what. */
@NullMarked
package org.dandori.manager.server;

import org.jspecify.annotations.NullMarked;
