package tarn.intake;

/**
 * What sets a watched file apart from a request.
 *
 * @param id of the content, so that loading it again after a crash adds no rows even if they have no time
 * @param skipsBrokenLines whether a line of JSON lines that does not parse is a bad row, instead of failing the file
 */
record FileLoad(String id, boolean skipsBrokenLines) {}
