/** PLACEHOLDER */
@NullMarked
package tarn.node.schedule;

import org.jspecify.annotations.NullMarked;
