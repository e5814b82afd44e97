/** The dictionary of variables that commands read as {@code !name}, and assignments to it. */
@NullMarked
package tarn.node.dictionary;

import org.jspecify.annotations.NullMarked;
