/** The frozen buckets of materialized views: how they are stored, and how a site reads them with the live rows. */
@NullMarked
package tarn.query.engine.frozen;

import org.jspecify.annotations.NullMarked;
