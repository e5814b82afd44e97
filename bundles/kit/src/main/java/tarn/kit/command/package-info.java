/** The text of commands: splitting scripts and arguments, and suggesting what a misspelled word meant. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.command;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
