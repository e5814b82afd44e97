/** Credentials: users, passwords, tokens, and the proof that peers on one machine give each other. */
@NullMarked
package tarn.http.auth;

import org.jspecify.annotations.NullMarked;
