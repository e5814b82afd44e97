/** Single policies: parsing and checking them, and the fields of table and cluster policies. */
@NullMarked
package tarn.ledger.policy;

import org.jspecify.annotations.NullMarked;
