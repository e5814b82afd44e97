/**
 * What every subcommand starts from: the command line, the launch properties, and the layout of the installation and of
 * a home.
 */
@NullMarked
package tarn.launcher.config;

import org.jspecify.annotations.NullMarked;
