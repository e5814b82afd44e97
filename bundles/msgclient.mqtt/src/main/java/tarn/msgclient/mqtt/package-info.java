/** Subscribes to MQTT brokers, and acknowledges each message once it is stored. */
@NullMarked
package tarn.msgclient.mqtt;

import org.jspecify.annotations.NullMarked;
