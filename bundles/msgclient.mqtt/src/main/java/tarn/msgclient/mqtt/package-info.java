/** The connections to MQTT brokers. */
@NullMarked
package tarn.msgclient.mqtt;

import org.jspecify.annotations.NullMarked;
