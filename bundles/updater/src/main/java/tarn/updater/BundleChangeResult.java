package tarn.updater;

/**
 * The result of a {@link BundleChange}.
 *
 * @param pending whether the change was accepted but is applied only after the reply has been sent
 */
record BundleChangeResult(String message, boolean pending) {
    static BundleChangeResult completed(String message) {
        return new BundleChangeResult(message, false);
    }

    static BundleChangeResult deferred(String message) {
        return new BundleChangeResult(message, true);
    }
}
