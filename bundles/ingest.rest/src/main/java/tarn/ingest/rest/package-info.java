/** The HTTP endpoints that receive rows: PUT from clients, and batches from publishers. */
@NullMarked
package tarn.ingest.rest;

import org.jspecify.annotations.NullMarked;
