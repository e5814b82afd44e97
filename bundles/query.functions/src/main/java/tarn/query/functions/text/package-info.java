/** Functions of text. They count characters by code point, from 1. */
@NullMarked
package tarn.query.functions.text;

import org.jspecify.annotations.NullMarked;
