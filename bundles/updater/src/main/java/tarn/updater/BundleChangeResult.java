package tarn.updater;

/**
 * What a change to the bundles came to.
 *
 * @param pending whether it is checked and accepted, but made only once the reply has left
 */
record BundleChangeResult(String message, boolean pending) {}
