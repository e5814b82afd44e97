/** The entry point to a node's databases. It wires the subpackages together and routes each call to a store. */
@NullMarked
package tarn.databases;

import org.jspecify.annotations.NullMarked;
