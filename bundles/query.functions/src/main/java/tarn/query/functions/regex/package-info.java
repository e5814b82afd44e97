/** Regular expressions, which RE2/J matches in linear time. */
@NullMarked
package tarn.query.functions.regex;

import org.jspecify.annotations.NullMarked;
