/** The databases that a node is connected to. */
@NullMarked
package tarn.databases;

import org.jspecify.annotations.NullMarked;
