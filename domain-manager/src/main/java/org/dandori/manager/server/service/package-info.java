/** What a part of the manager is written against: the route table, who may take a route, and the manager's offer. */
@NullMarked
package org.dandori.manager.server.service;

import org.jspecify.annotations.NullMarked;
