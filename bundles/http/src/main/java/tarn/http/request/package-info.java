/** The path of one request: admission, authentication, routing, its body and its reply. */
@NullMarked
package tarn.http.request;

import org.jspecify.annotations.NullMarked;
