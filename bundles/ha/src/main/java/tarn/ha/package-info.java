/**
 * Replication within a cluster: pushing commits, catching up, answering other members, and telling queries whether this
 * member is complete.
 */
@NullMarked
package tarn.ha;

import org.jspecify.annotations.NullMarked;
