/** PLACEHOLDER */
@NullMarked
package tarn.node.health;

import org.jspecify.annotations.NullMarked;
