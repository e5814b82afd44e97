/** The library of SQL's built-in functions. Each function is one class, in the package of its subject. */
@NullMarked
package tarn.query.functions;

import org.jspecify.annotations.NullMarked;
