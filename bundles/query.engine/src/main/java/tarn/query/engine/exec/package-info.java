/** Runs one query on the node that received it: its options, its deadline, and its plan's stages. */
@NullMarked
package tarn.query.engine.exec;

import org.jspecify.annotations.NullMarked;
