/** The commands {@code sql}, {@code query status}, {@code query explain} and {@code query destination}. */
@NullMarked
package tarn.query.engine.command;

import org.jspecify.annotations.NullMarked;
