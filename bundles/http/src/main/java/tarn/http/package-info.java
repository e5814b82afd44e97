/** REST and peer listeners, TLS and access control. */
@NullMarked
package tarn.http;

import org.jspecify.annotations.NullMarked;
