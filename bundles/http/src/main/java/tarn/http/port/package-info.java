/** PLACEHOLDER */
@NullMarked
package tarn.http.port;

import org.jspecify.annotations.NullMarked;
