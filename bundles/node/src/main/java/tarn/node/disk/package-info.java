/** The room on the node's disks, and the reserve that lets it work when they are full. */
@NullMarked
package tarn.node.disk;

import org.jspecify.annotations.NullMarked;
