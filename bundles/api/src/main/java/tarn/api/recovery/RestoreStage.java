package tarn.api.recovery;

/** How far the restoring of a database's missing rows has come. */
public enum RestoreStage {
    /** No row has been restored. Changes are applied to the rows that there are, and still count as missing. */
    BEGUN,
    /** The local copies have been read, and a replica may have more. A change waits for all the rows that it names. */
    AWAITING_REPLICAS,
    /** No more rows are expected. */
    ENDED,
    /** The user accepts the loss. Updated rows whose new values are unknown are deleted. */
    GIVEN_UP
}
