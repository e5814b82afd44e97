/** PLACEHOLDER */
@NullMarked
package tarn.node.log;

import org.jspecify.annotations.NullMarked;
