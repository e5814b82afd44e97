/** The component that wires the query engine together and registers its services. */
@NullMarked
package tarn.query.engine;

import org.jspecify.annotations.NullMarked;
