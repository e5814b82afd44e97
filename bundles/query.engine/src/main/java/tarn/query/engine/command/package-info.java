/** PLACEHOLDER */
@NullMarked
package tarn.query.engine.command;

import org.jspecify.annotations.NullMarked;
