/** PLACEHOLDER */
@NullMarked
package tarn.node.script;

import org.jspecify.annotations.NullMarked;
