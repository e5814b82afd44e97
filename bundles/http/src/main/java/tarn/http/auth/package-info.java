/** PLACEHOLDER */
@NullMarked
package tarn.http.auth;

import org.jspecify.annotations.NullMarked;
