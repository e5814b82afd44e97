/** Runs a node's process: the home's lock, logging, the Felix framework, hot updates and the memory watchdog. */
@NullMarked
package tarn.launcher.framework;

import org.jspecify.annotations.NullMarked;
