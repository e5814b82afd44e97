/** What the built-in functions share. */
@NullMarked
package tarn.query.functions.support;

import org.jspecify.annotations.NullMarked;
