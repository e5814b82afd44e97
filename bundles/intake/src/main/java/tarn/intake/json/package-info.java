/** JSON syntax: the parser's settings and limits, a cursor over a body's rows, and writers of values and rows. */
@NullMarked
package tarn.intake.json;

import org.jspecify.annotations.NullMarked;
