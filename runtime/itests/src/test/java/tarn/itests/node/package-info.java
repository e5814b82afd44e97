/** One node's launcher, packages, console and health. */
@NullMarked
package tarn.itests.node;

import org.jspecify.annotations.NullMarked;
