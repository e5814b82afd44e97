/** Topics and mapping policies. */
@NullMarked
package tarn.msgclient;

import org.jspecify.annotations.NullMarked;
