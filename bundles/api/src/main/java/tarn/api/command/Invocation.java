package tarn.api.command;

import tarn.api.node.Variables;

/**
 * One run of a command.
 *
 * @param arguments the line after the phrase, as typed. {@code !name} is still unresolved, so that a value is put in
 *     after parsing and stays text whatever it holds.
 */
public record Invocation(String arguments, Request request, Variables variables) {
    public Caller caller() {
        return request.caller();
    }
}
