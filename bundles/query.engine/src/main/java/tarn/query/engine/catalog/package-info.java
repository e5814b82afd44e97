/** What the planner learns of the network: tables, their sizes, and views. */
@NullMarked
package tarn.query.engine.catalog;

import org.jspecify.annotations.NullMarked;
