/** Takes a command line to the bundle or the peer that runs it: parsing, permission checks and reply formatting. */
@NullMarked
package tarn.node.dispatch;

import org.jspecify.annotations.NullMarked;
