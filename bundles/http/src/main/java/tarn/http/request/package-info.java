/** PLACEHOLDER */
@NullMarked
package tarn.http.request;

import org.jspecify.annotations.NullMarked;
