/** An example bundle. It adds a command, a cast, a scalar function and an aggregate. */
@NullMarked
package tarn.example;

import org.jspecify.annotations.NullMarked;
