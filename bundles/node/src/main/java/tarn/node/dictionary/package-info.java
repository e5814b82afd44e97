/** PLACEHOLDER */
@NullMarked
package tarn.node.dictionary;

import org.jspecify.annotations.NullMarked;
