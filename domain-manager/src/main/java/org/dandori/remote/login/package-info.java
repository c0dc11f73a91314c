/** Logs in to other machines as the account's own ssh would. */
@NullMarked
package org.dandori.remote.login;

import org.jspecify.annotations.NullMarked;
