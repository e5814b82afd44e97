/** A task is one fragment for one node. This package runs tasks locally or on a peer, and holds their wire format. */
@NullMarked
package tarn.query.engine.task;

import org.jspecify.annotations.NullMarked;
