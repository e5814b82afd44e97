/** PLACEHOLDER */
@NullMarked
package tarn.node.dispatch;

import org.jspecify.annotations.NullMarked;
