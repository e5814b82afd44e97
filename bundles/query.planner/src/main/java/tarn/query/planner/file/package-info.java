/** What is particular to SQL files: splitting a stream into pieces for the parser, COPY, and the statements to skip. */
@NullMarked
package tarn.query.planner.file;

import org.jspecify.annotations.NullMarked;
