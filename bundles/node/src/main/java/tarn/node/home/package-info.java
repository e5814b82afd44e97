/** The node's files: its work directories, their permissions, the paths that users may name, and saved settings. */
@NullMarked
package tarn.node.home;

import org.jspecify.annotations.NullMarked;
