/** Rows sent by PUT and POST. */
@NullMarked
package tarn.ingest.rest;

import org.jspecify.annotations.NullMarked;
