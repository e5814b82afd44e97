/** File commands, local and remote. */
@NullMarked
package tarn.files;

import org.jspecify.annotations.NullMarked;
