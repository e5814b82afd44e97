/** The configuration of one port: its addresses, its Jetty connector, and its TLS keys and certificates. */
@NullMarked
package tarn.http.port;

import org.jspecify.annotations.NullMarked;
