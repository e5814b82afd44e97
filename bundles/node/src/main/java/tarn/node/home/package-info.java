/** PLACEHOLDER */
@NullMarked
package tarn.node.home;

import org.jspecify.annotations.NullMarked;
