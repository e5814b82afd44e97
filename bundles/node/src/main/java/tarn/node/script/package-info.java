/** Runs script files, and checks the rights of the users who own running scripts and tasks. */
@NullMarked
package tarn.node.script;

import org.jspecify.annotations.NullMarked;
