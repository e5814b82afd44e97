/** Command dispatch, the dictionary, scripts, the scheduler and saved settings. */
@NullMarked
package tarn.node;

import org.jspecify.annotations.NullMarked;
