/** The connection to a node in another process. */
@NullMarked
package tarn.shell.rest;

import org.jspecify.annotations.NullMarked;
