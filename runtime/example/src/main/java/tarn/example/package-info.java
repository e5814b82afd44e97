/** An example bundle. It adds a command and a cast, both for temperatures. */
@NullMarked
package tarn.example;

import org.jspecify.annotations.NullMarked;
