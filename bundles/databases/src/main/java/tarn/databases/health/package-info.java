/** PLACEHOLDER */
@NullMarked
package tarn.databases.health;

import org.jspecify.annotations.NullMarked;
