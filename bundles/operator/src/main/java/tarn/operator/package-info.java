/** The loader: group commits, streaming buffers and the archive. */
@NullMarked
package tarn.operator;

import org.jspecify.annotations.NullMarked;
