/** PLACEHOLDER */
@NullMarked
package tarn.publisher.spool;

import org.jspecify.annotations.NullMarked;
