/** The commands that work on a node's files, and file transfers between nodes. */
@NullMarked
package tarn.files;

import org.jspecify.annotations.NullMarked;
