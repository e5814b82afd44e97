/**
 * The write path: each database's group commit and streaming buffers, and the options and schema checks that a load
 * must pass.
 */
@NullMarked
package tarn.operator.write;

import org.jspecify.annotations.NullMarked;
