package tarn.api.command;

/** On whose behalf a command runs. An unauthenticated loopback caller is a writer. */
public record Caller(String name, Right right) {
    /** The console, and the script named at start. */
    public static final Caller OWNER = new Caller("console", Right.ADMIN);
}
