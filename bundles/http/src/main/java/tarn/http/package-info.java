/** The Jetty server, and the opening, moving and closing of its REST and peer ports. */
@NullMarked
package tarn.http;

import org.jspecify.annotations.NullMarked;
