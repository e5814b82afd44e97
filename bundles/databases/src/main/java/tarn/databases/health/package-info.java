/** Background work that reports and repairs damage, checks that stores respond, and adds checksums to old receipts. */
@NullMarked
package tarn.databases.health;

import org.jspecify.annotations.NullMarked;
