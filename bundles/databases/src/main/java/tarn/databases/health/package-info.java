/** Background work that reports and repairs damage, and checks that stores respond. */
@NullMarked
package tarn.databases.health;

import org.jspecify.annotations.NullMarked;
