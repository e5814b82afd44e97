/** The MQTT message source. */
@NullMarked
package tarn.msgclient.mqtt;

import org.jspecify.annotations.NullMarked;
