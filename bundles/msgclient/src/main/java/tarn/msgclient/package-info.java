/**
 * Message clients and their commands: the topics that they declare, and the inline mappings and mapping policies that
 * turn messages into rows.
 */
@NullMarked
package tarn.msgclient;

import org.jspecify.annotations.NullMarked;
