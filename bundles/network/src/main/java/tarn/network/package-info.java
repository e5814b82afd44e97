/** Calls to peers over HTTP, and the commands that are sent through them. */
@NullMarked
package tarn.network;

import org.jspecify.annotations.NullMarked;
