/** Message clients: topics, their inline mappings, and mapping policies. */
@NullMarked
package tarn.msgclient;

import org.jspecify.annotations.NullMarked;
